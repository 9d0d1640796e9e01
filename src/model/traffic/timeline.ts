/** What has happened in a scenario, in order: `step ID`, `asked KIND`, `answered KIND`, `visited /PATH`. */
export class Timeline {
  readonly events: string[] = [];
  /** The running step's id. */
  step = "";
  /** Where its events begin. */
  stepStart = 0;
  private readonly watchers = new Set<() => void>();

  begin(step: string): void {
    this.step = step;
    this.stepStart = this.events.length;
    this.add(`step ${step}`);
  }

  add(event: string): void {
    this.events.push(event);
    this.changed();
  }

  /** Has every waiter look again. For a change that is not worth an event, such as new output. */
  changed(): void {
    for (const watcher of [...this.watchers]) watcher();
  }

  /** Resolves to true as soon as `holds` does, or to false when `signal` aborts or `atMostMs` have passed. */
  until(holds: () => boolean, signal: AbortSignal, atMostMs?: number): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (met: boolean) => {
        clearTimeout(timer);
        this.watchers.delete(look);
        signal.removeEventListener("abort", giveUp);
        resolve(met);
      };
      const giveUp = () => settle(false);
      const look = () => {
        if (holds()) settle(true);
        else if (signal.aborted) giveUp();
      };
      const timer = atMostMs === undefined ? undefined : setTimeout(giveUp, atMostMs);
      signal.addEventListener("abort", giveUp);
      this.watchers.add(look);
      look();
    });
  }
}
