import { forgeryDrill } from "../tests/support/forgeries.js";
import { newFolder } from "./measure.js";

// The drill throws at the first honest run that is refused, and at the first forgery that gets through.
const [count, seed] = [100, Number(process.env.FT_SEED ?? 1)];
const stopped = await forgeryDrill(newFolder(), { count, seed });
console.log(`${count} honest runs, all accepted`);
const tally = Object.entries(stopped).map(([measure, number]) => `${number} by ${measure}`);
console.log(`${count} forgeries, all stopped (seed ${seed}): ${tally.join(", ")}`);
