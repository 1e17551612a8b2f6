# The image sources this in its game folder, just before the server starts. Mounting the maps there instead
# would make its parent folders root's, and the image could not install the game.
mkdir -p bin/linuxsteamrt64/steamapps/workshop/content/730
cp -R /agones-init/workshop/. bin/linuxsteamrt64/steamapps/workshop/content/730
