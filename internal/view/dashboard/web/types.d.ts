// What the server sends. These mirror ../update.go and ../item.go.

export type Tone = "neutral" | "faint" | "opening" | "good" | "choice" | "caution" | "bad" | "asking";
export type Topic = "run" | "work" | "exchange" | "checks" | "reviews" | "lock";

export interface Update {
  whole?: boolean;
  failure?: string;
  status?: Status;
  replanned?: boolean;
  items?: Item[];
  spend?: Record<string, Spending>;
  spans?: Span[];
  decisions?: Decision[];
  entries?: Entry[];
  gap?: boolean;
}

/** The fields of state.json are missing until there has been a run. */
export interface Status {
  project: string;
  active: boolean;
  condition: "unstarted" | "running" | "waiting" | "stopped" | "crashed" | "complete" | "unreadable";
  verdict: { tone: Tone; headline: string; reason?: string; detail?: string; output?: string; next: string };
  progress: { total: number; done: number; open: number; bypassed: number; settled: number };
  in_progress: InProgress[];
  questions: Question[];
  plan_problem?: string;
  working: boolean;
  seconds_left: number;
  spent_by_role: Record<string, number>;
  tokens?: Record<string, number>;
  zero: string;
  open: Span[];
  stopping: boolean;
  steering: number;
  failure?: string;

  stopped_reason?: string;
  iteration?: number;
  max_iterations?: number;
  consecutive_failures?: number;
  max_failures?: number;
  spent_usd?: number;
  spent_tokens?: number;
  budget_usd?: number;
  budget_tokens?: number;
  review_agent?: string;
  fallback_agent?: string;
  estimated?: boolean;
  updated_at?: string;
  elapsed_seconds?: number;
  time_budget_seconds?: number;
  wait?: { until: string };
}

export interface Spending {
  spent_usd?: number;
  spent_tokens?: number;
  unpriced_tokens?: number;
}

export interface InProgress {
  id: string;
  index: number;
  item: string;
  phase: string;
  lane: number;
  attempts: number;
  began: string;
  agent?: string;
  action?: string;
}

export interface Question {
  id: string;
  index: number;
  item: string;
  question: string;
  human?: boolean;
  answered: boolean;
}

export interface Item {
  id: string;
  index: number;
  title: string;
  kind: string;
  state: "done" | "bypassed" | "settled" | "ready" | "waiting";
  after?: string[];
  routes?: string[];
}

export interface Span {
  id: string;
  index: number;
  lane: number;
  phase: string;
  from: number;
  to: number;
}

export interface Decision {
  number: number;
  title: string;
  risk?: string;
  fork?: string;
  charter?: string;
  decision: string;
  why?: string;
  reversal?: string;
}

export interface Entry {
  n: number;
  time: string;
  id?: string;
  index?: number;
  tone: Tone;
  topic: Topic;
  headline: string;
  detail?: string;
}

export interface Page {
  entries: Entry[];
  more: boolean;
}

export interface Details {
  text: string;
  scenarios?: string[];
  finished?: {
    summary: string;
    omitted?: string[];
    notes?: { file?: string; issue: string }[];
    attempts: number;
    spent_usd: number;
    began: string;
    ended: string;
  };
}

export interface Change {
  files: number;
  added: number;
  removed: number;
  patch: string;
  cut: boolean;
}
