import { createHash } from "node:crypto";
import { readText } from "./text.ts";

export const isObjectId = (id: unknown): id is string => typeof id === "string" && /^[0-9a-f]{40,64}$/.test(id);

/** The id that git gives these bytes, in the same hash as the id `like`. */
export const blobId = (bytes: Uint8Array, like: string) =>
  createHash(like.length > 40 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");

/** The id that these bytes would have if every line ended in `end`. */
export const blobIdWithLineEnds = (bytes: Buffer, end: string, like: string) =>
  blobId(Buffer.from(bytes.toString("latin1").replace(/\r*\n|\r/g, end), "latin1"), like);

/** Whether two files differ in line ends and encoding at most. */
export const sameText = (one: Buffer | undefined, other: Buffer | undefined) =>
  one !== undefined && other !== undefined && readText(one, "") === readText(other, "");
