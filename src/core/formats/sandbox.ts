import * as z from "zod";

const pathsSchema = z.array(z.string().regex(/^(~$|~?\/)/, "start it with / or ~/")).default([]);

const pathsShape = {
  read: pathsSchema.describe("Files and folders that can be read."),
  write: pathsSchema.describe("Files and folders that can be read and written."),
};

const openingsSchema = z.strictObject({
  ...pathsShape,
  network: z.boolean().default(false).describe("The machine's whole network, its loopback ports included."),
  ports: z
    .array(z.int().min(1024, "a sandbox cannot listen below 1024; use a higher port, or network: true").max(65_535))
    .default([])
    .describe("Ports of the machine's loopback."),
  setup: z.strictObject(pathsShape).prefault({}).describe("Opened to the set-up commands alone."),
});

/** What a sandbox lets through, beyond what every scenario needs. */
export type Openings = z.infer<typeof openingsSchema>;

export const NOTHING_OPENED: Openings = {
  read: [],
  write: [],
  network: false,
  ports: [],
  setup: { read: [], write: [] },
};

/** An empty `sandbox:` is refused, since it could be meant either way. */
export const sandboxSchema = z
  .union([z.boolean(), openingsSchema], "write true, false, or what to open: read, write, network, ports, setup")
  .transform((given) => (given === true ? NOTHING_OPENED : given || undefined));

export const describeOpenings = ({ read, write, network, ports, setup }: Openings): string[] => [
  ...read.map((path) => `${path} to read`),
  ...write.map((path) => `${path} to write`),
  ...(network ? ["the network"] : ports.map((port) => `port ${port}`)),
  ...setup.read.map((path) => `${path} for the set-up to read`),
  ...setup.write.map((path) => `${path} for the set-up to write`),
];
