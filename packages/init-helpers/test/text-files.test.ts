import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { env, render } from "../src/index.ts";
import { initHarness } from "./harness.ts";

const utf16le = (text) => Buffer.from(text, "utf16le");
const utf16be = (text) => utf16le(text).swap16();

const WITH_A_KNOWN_ENCODING = [
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a mark and CRLF", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16LE with a mark", (text) => utf16le(`\ufeff${text}`)],
  ["UTF-16BE with a mark", (text) => utf16be(`\ufeff${text}`)],
];

async function exportSecret(bytes) {
  const { run, folder } = await initHarness({ files: { secret: bytes } });
  return (await run([env({ vars: { KEY: { file: join(folder, "secret") } } })])).env.KEY;
}

async function renderTemplate(bytes) {
  const { run, folder, read } = await initHarness();
  writeFileSync(join(folder, "template"), bytes);
  await run([render({ files: [{ from: join(folder, "template"), to: "server.cfg" }] })]);
  return read("server.cfg");
}

describe("a secret file", () => {
  test.each(WITH_A_KNOWN_ENCODING)("opens in %s", async (_, encode) => {
    expect(await exportSecret(encode("pässword\n"))).toBe("pässword");
  });

  test.each([
    ["random bytes whose second is 0", Buffer.from("9f00c3417be2a655", "hex"), "it is not valid UTF-8"],
    ["random bytes whose first is 0", Buffer.from("009fc3417be2a655", "hex"), "it is not valid UTF-8"],
    ["UTF-16 without a mark", utf16le("password"), "it contains NUL bytes"],
    ["Latin-1", Buffer.from("pässword", "latin1"), "it is not valid UTF-8"],
    ["UTF-16 that is cut short", utf16le("\ufeffpassword").subarray(0, -1), "it is not valid UTF-16LE"],
  ])("of %s is refused with the cause", async (_, bytes, cause) => {
    await expect(exportSecret(bytes)).rejects.toMatchObject({
      code: "CONFIG",
      message: expect.stringContaining(`${cause}; save it as UTF-8 text`),
    });
  });
});

describe("a template", () => {
  test.each([
    ...WITH_A_KNOWN_ENCODING,
    ["UTF-16LE without a mark", utf16le],
    ["UTF-16BE without a mark", utf16be],
  ])("opens in %s", async (_, encode) => {
    expect(await renderTemplate(encode("name={{ gameServer.name }}\nmotd=é\n"))).toBe("name=local\nmotd=é\n");
  });

  test("in Latin-1 is refused with the cause", async () => {
    await expect(renderTemplate(Buffer.from("motd=é\n", "latin1"))).rejects.toThrow("it is not valid UTF-8");
  });
});
