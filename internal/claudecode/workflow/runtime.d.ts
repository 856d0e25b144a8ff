// What Claude Code's workflow runtime gives a script, as far as leopold-run.js uses it.

interface AgentOptions {
  label: string;
  phase: string;
  schema: object;
  effort: string;
  model?: string;
}

/** Resolves to a reply that fits the schema, or to null if the agent died. */
declare function agent(prompt: string, options: AgentOptions): Promise<unknown>;
declare function parallel<T>(thunks: Array<() => Promise<T>>): Promise<Array<T | null>>;
declare function log(message: string): void;
declare const args: unknown;
