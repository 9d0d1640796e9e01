/** A request that never reached the model. */
export interface UnansweredRequest {
  step: string;
  method: string;
  /** Without its query, which may hold a key. */
  path: string;
  status: number;
  why: string;
  /** How often it came. */
  times: number;
  harmless?: true;
}

export interface Blame {
  /** Fails the run. */
  report(problem: string): void;
  /** Leaves the run with no verdict, for a fault that says nothing of the system under test. */
  block(problem: string): void;
}

/** Past this many, a request is only listed if it is the first to stop an OK. */
const MAX_LISTED = 100;

function isListed(entry: string, method: string, path: string): boolean {
  const [pattern = "", only = method] = entry.split(" ").reverse();
  const parts = pattern.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return only === method && new RegExp(`^${parts.join(".*")}$`).test(path);
}

/** Keeps each request that ft could not answer, and decides what it means for the run. */
export class Unanswered {
  private readonly seen = new Map<string, UnansweredRequest>();

  constructor(
    private readonly blame: Blame,
    private readonly harmless: string[],
  ) {}

  get list(): UnansweredRequest[] {
    return [...this.seen.values()];
  }

  /** For what ft does not serve, which a provider might. */
  unserved(request: Omit<UnansweredRequest, "times">): void {
    const { method, path, why } = request;
    const harmless = this.harmless.some((entry) => isListed(entry, method, path));
    if (!this.add(harmless ? { ...request, harmless } : request) || harmless) return;
    this.blame.block(
      `ft's model server could not answer ${method} ${path}: ${why}. ` +
        "If the system does without it, list the path under `harmless:` in the target or in script.yaml.",
    );
  }

  /** For what no provider would take. */
  refused(request: Omit<UnansweredRequest, "times">): void {
    if (this.add(request)) this.blame.report(`${request.method} ${request.path} was refused: ${request.why}`);
  }

  /** True if it is news: the same request in a later step is listed again, but blamed once. */
  private add(request: Omit<UnansweredRequest, "times">): boolean {
    const key = JSON.stringify(request);
    const known = this.seen.get(key);
    if (known) known.times++;
    const { list } = this;
    const full = list.length >= MAX_LISTED && (request.harmless || list.some(({ harmless }) => !harmless));
    if (known || full) return false;
    this.seen.set(key, { ...request, times: 1 });
    return !list.some(
      ({ method, path, why }) => method === request.method && path === request.path && why === request.why,
    );
  }
}
