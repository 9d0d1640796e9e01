import { createHash } from "node:crypto";

/** The id that git gives these bytes, in the same hash as the id `like`. */
export const blobId = (bytes: Uint8Array, like: string) =>
  createHash(like.length > 40 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");
