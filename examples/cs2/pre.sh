# The image sources this in its game folder, just before the server starts. Mounting the maps there instead
# would leave its parent folders owned by root, and the image could not install the game.
mkdir -p bin/linuxsteamrt64/steamapps/workshop/content/730
cp -R /agones-init/workshop/. bin/linuxsteamrt64/steamapps/workshop/content/730
