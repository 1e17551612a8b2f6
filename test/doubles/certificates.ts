import { generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";

export interface Identity {
  cert: string;
  key: string;
  name: string;
  /** Pass these back to get another certificate on the same key. */
  keys: { publicKey: KeyObject; privateKey: KeyObject };
}

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");

/** One DER value of under 64 KiB. */
function der(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = content.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);

const commonName = (name: string): Buffer =>
  sequence(der(0x31, sequence(hex("0603550403"), der(0x0c, name))));
const newKeys = (): Identity["keys"] => generateKeyPairSync("ec", { namedCurve: "P-256" });

/** A self-signed certificate for 127.0.0.1 and `name`. Node cannot make one, and no key belongs in a repository. */
export function selfSigned(name = "double.invalid", keys = newKeys()): Identity {
  return signedBy({ name, keys }, name, keys);
}

/** A certificate for 127.0.0.1 and `name`, which may sign others in its turn. */
export function signedBy(issuer: Pick<Identity, "name" | "keys">, name: string, keys = newKeys()): Identity {
  const ecdsaWithSha256 = sequence(hex("06082a8648ce3d040302"));
  const isCa = sequence(hex("0603551d13"), der(0x04, sequence(hex("0101ff"))));
  const altNames = sequence(
    hex("0603551d11"),
    der(0x04, sequence(der(0x87, hex("7f000001")), der(0x82, name))),
  );
  const body = sequence(
    der(0xa0, der(0x02, hex("02"))),
    der(0x02, hex("01"), randomBytes(8)),
    ecdsaWithSha256,
    commonName(issuer.name),
    sequence(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z")),
    commonName(name),
    keys.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(altNames, isCa)),
  );
  const signed = sequence(
    body,
    ecdsaWithSha256,
    der(0x03, hex("00"), sign("sha256", body, issuer.keys.privateKey)),
  );
  const lines = signed.toString("base64").replace(/.{1,64}/g, "$&\n");
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`,
    key: String(keys.privateKey.export({ type: "pkcs8", format: "pem" })),
    name,
    keys,
  };
}
