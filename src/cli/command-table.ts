import type { CommandModule } from "./common/command.ts";

/** Each command, as `ft --help` lists it. Its code is the file of that name in `commands/`. */
export const COMMANDS: Record<string, Record<string, string>> = {
  "Start:": {
    init: "set up a suite and the skill in this repository",
    new: "add a scenario and its row",
    run: "the whole loop on this machine, leaving the repository as it is",
    accept: "run scenarios on this machine, and store what they give as their snapshots",
    doctor: "check git, the remote, the pty, the targets and Claude Code",
  },
  "Leader:": {
    next: "say whose turn it is, and the command to run",
    bridge: "hand scenarios over and print the executor's prompt",
    verdict: "judge pushed evidence against the criteria",
    rerun: "remove a scenario's reports and hand it over again",
    reclaim: "take the turn back from an executor that went quiet",
    seal: "encrypt criteria to the leaders' keys",
    unseal: "read or edit sealed criteria",
  },
  "Executor:": {
    exec: "run the handed-over scenarios and push the evidence",
    submit: "check and push artifacts that were made another way",
  },
  "Look:": {
    status: "show each row and what its verdict is worth",
    show: "show a scenario's transcript and verdict",
    query: "try a JSONPath on a scenario's evidence",
    report: "write the results as HTML, JUnit or Markdown",
    lint: "check the suite's files",
    audit: "check from git history that the protocol was kept",
  },
};

/** These mostly wait for git, and their grading stops often enough to hear a signal. */
export const QUICK_MOVES = ["next", "bridge", "rerun", "reclaim", "verdict"];

/** Only the command that runs is loaded, which keeps start-up short. */
export const loadCommand = (name: string): Promise<CommandModule> => import(`./commands/${name}.ts`);
