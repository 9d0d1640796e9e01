import type { Command } from "commander";
import { wholeNumber } from "./options.ts";

export const addSource = (command: Command) =>
  command.option("--from <folder>", "read a folder kept by `ft run --out`, not the suite's reports");

/** For the commands that look at one run of one scenario. */
export const addRunChoice = (command: Command) =>
  addSource(command)
    .option("--column <name>", "a column of the matrix, by name or number (default: the one that went worst)")
    .option("--trial <n>", "a trial of --repeat (default: the first that ended as the scenario did)", wholeNumber);
