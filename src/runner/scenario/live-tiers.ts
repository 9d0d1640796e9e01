import { join } from "node:path";
import { loadProtocols } from "../../model/registry.ts";
import { createForwardingResponder } from "../../model/responders/forward.ts";
import { Generaliser } from "../../model/responders/generalise.ts";
import { findProvider } from "../../model/responders/provider.ts";
import { withRecording } from "../../model/responders/recorder.ts";
import {
  findRun,
  parseRecording,
  RECORDING_FILE,
  renderRecording,
  shorten,
  withRun,
} from "../../model/responders/recording.ts";
import { createReplayResponder } from "../../model/responders/replay.ts";
import type { Responder } from "../../model/traffic/exchange.ts";
import { invalid } from "../../util/errors.ts";
import { readIfPresent, writeAtomically } from "../../util/files.ts";
import { hostEnvironment } from "../process/environment.ts";
import { redactorFor, type Scenario } from "./scenario.ts";

function generaliserFor(scenario: Scenario): Generaliser {
  const { job, tokens, lookup } = scenario;
  return new Generaliser({ redact: redactorFor(job, scenario), tokens, lookup, vary: job.config.live.vary });
}

/** A scenario's recording in the given suite folder. */
function recordingIn(suite: string, { job, slug }: Scenario) {
  const path = join(suite, "scenarios", slug, RECORDING_FILE);
  const file = `${job.suiteName}/scenarios/${slug}/${RECORDING_FILE}`;
  return { path, file, read: () => parseRecording(readIfPresent(path), file) };
}

export function replayResponder(scenario: Scenario): Responder {
  const { suite, settings } = scenario.job;
  const { file, read } = recordingIn(suite, scenario);
  const run = findRun(read(), settings);
  if (run) return createReplayResponder(run, generaliserFor(scenario), scenario.report);
  const target = settings.target ? ` --target ${settings.target}` : "";
  const driver = settings.driver ? ` --driver ${settings.driver}` : "";
  throw invalid(
    `${file} has no recording for this target, backend and driver`,
    `Make one with \`ft run ${scenario.slug} --tier live --record --backend ${settings.backend}${target}${driver}\`.`,
  );
}

export async function liveResponder(scenario: Scenario): Promise<Responder> {
  const { config, settings, context, checkout, recordTo } = scenario.job;
  const variables = hostEnvironment(context, checkout, scenario.job.suiteName);
  // A missing key or a broken recording stops the step before any request is paid for.
  findProvider((await loadProtocols())[settings.backend], variables);
  const responder = createForwardingResponder({
    live: config.live,
    variables,
    report: scenario.report,
    block: scenario.block,
  });
  if (recordTo === undefined) return responder;
  const { path, file, read } = recordingIn(recordTo, scenario);
  read();
  return withRecording(responder, generaliserFor(scenario), ({ exchanges, unfaithful }) => {
    if (unfaithful.length && scenario.problems.length === 0) {
      const reasons = unfaithful.slice(0, 3).join("; ");
      scenario.block(
        `${file} was not saved, since a replay would differ: ${reasons}. Record again, or run without --record.`,
      );
    }
    // A broken run must not replace a good recording.
    const saved = scenario.problems.length === 0;
    scenario.record("recording", { file, saved });
    if (!saved) return;
    const runs = withRun(read(), settings, { model: config.live.model, exchanges: shorten(exchanges) });
    writeAtomically(path, renderRecording(runs));
  });
}
