// What the server sends. These mirror ../update.go, ../item.go, ../diff.go and the model in ../../report.

export type Tone = "neutral" | "faint" | "opening" | "good" | "choice" | "caution" | "bad" | "asking";
export type Topic = "run" | "work" | "exchange" | "checks" | "reviews" | "lock";

export interface Update {
  whole?: boolean;
  failure?: string;
  status?: Status;
  replanned?: boolean;
  items?: Item[];
  needs?: Need[];
  decisions?: Decision[];
  seen?: string[];
  retimed?: boolean;
  spans?: Span[];
  entries?: Entry[];
  gap?: boolean;
}

export interface Spending {
  spent_usd?: number;
  spent_tokens?: number;
  unpriced_tokens?: number;
}

/** The fields of state.json are missing until there has been a run. */
export interface Meter {
  label: string;
  used: string;
  limit?: string;
  share: number;
  note?: string;
}

export interface Status extends Spending {
  project: string;
  project_id: string;
  active: boolean;
  condition: "unstarted" | "running" | "waiting" | "stopped" | "crashed" | "complete" | "unreadable";
  verdict: Verdict;
  progress: { total: number; done: number; open: number; bypassed: number; settled: number };
  in_progress: InProgress[];
  questions: Question[];
  working: boolean;
  seconds_left: number;
  spend: Meter[];
  agents?: string;
  started?: string;
  shares: Share[];
  zero: string;
  open: Span[];
  stopping: boolean;
  steering?: string[];
  failure?: string;

  iteration?: number;
  max_iterations?: number;
  consecutive_failures?: number;
  max_failures?: number;
  estimated?: boolean;
  updated_at?: string;
  elapsed_seconds?: number;
  time_budget_seconds?: number;
}

export interface Verdict {
  tone: Tone;
  headline: string;
  reason?: string;
  detail?: string;
  output?: string;
  next: string;
  until?: string;
}

export interface Share extends Spending {
  role: string;
  agent?: string;
  cost: string;
}

export interface InProgress extends Spending {
  id: string;
  index: number;
  item: string;
  phase: string;
  lane: number;
  attempts: number;
  began: string;
  cost?: string;
  by?: string;
  action?: string;
}

export interface Question {
  id: string;
  index: number;
  item: string;
  question: string;
  asks: string;
  options?: string[];
  denied?: string[];
  human?: boolean;
  answer?: string;
  allows?: boolean;
}

export interface Need {
  kind: "question" | "stop" | "plan" | "check" | "left" | "untried" | "doubt" | "omitted" | "irreversible" | "amendments";
  id?: string;
  title: string;
  text?: string;
  code?: string[];
  output?: string;
}

export interface Item {
  id: string;
  index: number;
  title: string;
  kind: string;
  state: "done" | "bypassed" | "settled" | "ready" | "waiting" | "gone";
  after?: string[];
  routes?: string[];
  waits_for?: string[];
  lacks?: { signal: string; from?: string[] }[];
  finish?: Finish;
}

export interface Finish extends Spending {
  key: string;
  to_review?: boolean;
  gist: string;
  cost: string;
  files: number;
  doubts?: number;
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
  id?: string;
  title: string;
  risk?: string;
  yours?: boolean;
  answers?: boolean;
  when?: string;
  fork?: string;
  charter?: string;
  decision: string;
  why?: string;
  reversal?: string;
}

export interface Entry {
  n: number;
  time: string;
  day: string;
  clock: string;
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
  account?: Account;
}

export interface Account {
  summary: string;
  cost: string;
  ended: string;
  by?: string;
  checks?: { command: string; tone: Tone; outcome: string; remark?: string }[];
  doubts?: { words: string; evidence: string; why: string }[];
  notes?: { file?: string; issue: string }[];
  left?: string[];
  omitted?: string[];
  ignored?: { changed?: string[]; deleted?: string[]; no_copy?: string[] };
}

export interface Change {
  files: ChangedFile[];
}

export interface ChangedFile {
  path: string;
  from?: string;
  status: "added" | "modified" | "deleted" | "renamed";
  mode?: "executable" | "plain" | "symlink" | "submodule";
  added: number;
  removed: number;
  binary?: boolean;
  hunks?: Hunk[];
  cut?: boolean;
}

/** Each line begins with its sign. */
export interface Hunk {
  old: number;
  new: number;
  heading: string;
  lines: string[];
}

export interface Comment {
  path: string;
  line: number;
  removed: boolean;
  code: string;
  text: string;
}

export interface OtherRun {
  place: string;
  verdict: Verdict;
  figures: string;
}
