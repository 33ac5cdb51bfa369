/** What the language server sends and takes. Only the fields that this client reads are listed. */

export type Severity = "error" | "warning" | "info";
export type Verdict = "clean" | "attention" | "untrusted";

export interface Chain {
  state: "intact" | "broken" | "truncated" | "unknown";
  records: number;
}

export interface Health {
  chain: Chain;
  recording: boolean;
  recorder: boolean;
  recorderDied: boolean;
  setUp: boolean;
  /** Why the ledger cannot be read. */
  problem: string | null;
  /** All of this in a few words. */
  text: string;
  findings: Record<Severity, number>;
}

/** The notification `nightledger/status`. Its top level is the worst or the sum of the folders. */
export interface Status extends Health {
  folders: (Health & { folder: string })[];
}

export interface Finding {
  code: string;
  severity: Severity;
  path: string | null;
  lines: [number, number][];
  seq: number | null;
  message: string;
  advice: string;
}

export interface Change {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  origin: string;
  branch?: string;
}

export interface Session {
  session: string | null;
  verdict: Verdict;
  changes: Change[];
  goal: string | null;
  agent: string | null;
  started: string | null;
  running: boolean;
  reviewed: boolean;
  calls: number;
  /** The list is capped, and this is its whole length. */
  totals: { changes: number };
}

export interface Side {
  /** Null if the content is not stored. */
  blob: string | null;
  executable: boolean;
}

/** What the agents left of one file. */
export interface FileChange {
  path: string;
  status: Change["status"];
  from: string | null;
  branch: string | null;
  worktree: string | null;
  before: Side | null;
  after: Side | null;
}

/** Some lines with their findings, or else a finding about a whole file or about none. */
export interface Hunk {
  id: string;
  folder: string;
  path: string | null;
  lines: [number, number] | null;
  severity: Severity;
  codes: string[];
  messages: string[];
  advice: string;
  canAccept: boolean;
  canRevert: boolean;
  isDeletion: boolean;
  change: FileChange | null;
}

/** The hunks of one cause. */
export interface Entry {
  cause: string;
  severity: Severity;
  codes: string[];
  messages: string[];
  advice: string;
  where: string;
  hunks: Hunk[];
}

export interface Review {
  left: number;
  entries: Entry[];
  files: (FileChange & { added: number; removed: number })[];
}

/** Where to go next. `line` is in the editor's buffer. */
export interface Step {
  left: number;
  hunk: Hunk | null;
  line: number | null;
}

export interface Agent {
  name: string;
  title: string;
  installed: boolean;
}

export interface Folder {
  folder: string;
  setUp: boolean;
  recording: boolean;
  recorder: { running: boolean; died: boolean };
  agents: Agent[];
  sessions: Session[];
}

export interface Checkpoint {
  seq: number;
  time: string;
  label: string;
  session: string | null;
  turn: number | null;
  restorable: boolean;
}

export interface Rollback {
  session: string | null;
  applied: boolean;
  files: { path: string }[];
  conflicts: { path: string; message: string }[];
  left_alone: string[];
  kept: { path: string; message: string }[];
  /** These are rolled back, though a person may have had a hand in them. */
  unsure: { path: string; message: string }[];
  diff: string;
}

export interface Check {
  name: string;
  detail: string;
  fix: string | null;
}

export interface Rule {
  id: string;
  /** The file or pack that it is from. */
  source: string;
  detector: string;
  action: string;
  description: string | null;
  hits: number;
  last_hit: { seq: number; message: string } | null;
}

export interface Conversation {
  session: string;
  agent: string;
  started: string;
  prompts: number;
  hits: number;
  /** How many of its texts the vault has. */
  texts: number;
}

export interface Keeping {
  keeps_text: boolean;
  storage: "keychain" | "passphrase" | null;
  message: string;
}

/** The one argument of every command. Its keys mirror the command line's options. */
export interface Options {
  folder?: string;
  session?: string;
  path?: string;
  quiet?: boolean;
  [option: string]: unknown;
}

/** By command, without the prefix `nightledger.`. */
export interface Results {
  accept: unknown;
  acceptHunk: Step;
  changes: { files: FileChange[] };
  content: { base64: string };
  nextHunk: Step;
  revertHunk: Step;
  review: Review;
  startAnew: unknown;
  undoDecision: Step;
  addPack: { include: string; rules: number };
  chat: { locked: true } | { locked: false; session: string; markdown: string };
  chatKey: Keeping;
  chatMessage: { refused: boolean; message: string | null };
  chats: { conversations: Conversation[]; vault: Keeping };
  checkpoint: { seq: number; label: string };
  checkpoints: { checkpoints: Checkpoint[] };
  debrief: { markdown: string };
  doctor: { ok: boolean; checks: Check[] };
  init: { steps: string[] };
  overview: { folders: Folder[] };
  page: { html: string };
  rollback: Rollback;
  rules: { rules: Rule[]; packs: string[]; notices: string[] };
  uninstall: unknown;
  verify: { chain: Chain; findings: Finding[]; notes: string[] };
}
