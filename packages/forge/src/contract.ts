export type MergeMethod = "merge" | "squash";

export interface RepositoryInfo {
  /** OWNER/REPO, as the forge spells it. */
  name: string;
  /** What workers fetch from. */
  address: string;
  defaultBranch: string;
  isPrivate: boolean;
  /** A merge commit, unless the repository allows only squashing. */
  method: MergeMethod;
}

export interface Pull {
  number: number;
  state: "open" | "closed" | "merged";
  draft: boolean;
  title: string;
  author: string;
  head: string;
  /** The branch that it asks to be merged into. */
  branch: string;
  /** The repository and the branch that it comes from. The repository is unknown once a fork is deleted. */
  source: { repository?: string | undefined; branch: string; isFork: boolean };
  /** Changes with a comment or a review. */
  updatedAt: string;
  /** The commit that a merged pull request became. */
  landedAs?: string | undefined;
}

export interface Comment {
  /** A later comment has a higher one, on any pull request of the repository. */
  id: number;
  author: string;
  body: string;
  createdAtMs: number;
  updatedAtMs: number;
}

export interface PullReview {
  author: string;
  /** The commit that it was written on. */
  head: string;
  stance: "approves" | "rejects" | "comments";
  body: string;
}

export interface Status {
  state: "pending" | "success" | "failure" | "error";
  description: string;
  url: string | undefined;
}

export interface Annotation {
  file: string;
  line: number;
  level: "failure" | "warning" | "notice";
  title: string;
  message: string;
}

export interface Commit {
  parents: string[];
  tree: string;
}

/** `later`: the forge is still working out whether it can merge. `refused`: it will not, and says why. */
export type MergeAnswer = { merged: true } | { later: string } | { refused: string };

/** A commit of GitHub's own merge queue, which ends with that pull request. */
export interface MergeGroup {
  head: string;
  branch: string;
  number: number;
}

export const STATUS_NAME = "veto";

/** Every method throws ForgeError when the forge cannot be reached, or refuses. Lists are whole, and oldest first. */
export interface ForgeRepository {
  describe(): Promise<RepositoryInfo>;
  /** Leaves exactly one webhook with this address. */
  installHook(url: string, secret: string): Promise<void>;
  removeHook(url: string): Promise<void>;
  mayWrite(login: string): Promise<boolean>;
  branch(name: string): Promise<{ tip: string; isProtected: boolean } | undefined>;
  commit(hash: string): Promise<Commit>;
  openPulls(): Promise<Pull[]>;
  pull(number: number): Promise<Pull | undefined>;
  comments(number: number): Promise<Comment[]>;
  /** Those that are submitted, and not dismissed. */
  reviews(number: number): Promise<PullReview[]>;
  /** Whether the forge's own history shows that the pull request had this head and branch when the comment was written. */
  isUnchangedSince(pull: Pull, comment: Comment): Promise<boolean>;
  /** Edits the comment `id`, or adds one. */
  putComment(number: number, body: string, id?: number): Promise<Comment>;
  setStatus(head: string, status: Status, pull?: Pull): Promise<void>;
  /** Merges only if the head is still `pull.head`. It is sent once, and never retried. */
  merge(pull: Pull, method: MergeMethod): Promise<MergeAnswer>;
  annotate?(head: string, annotations: Annotation[], url: string | undefined): Promise<void>;
  mergeGroups?(): Promise<MergeGroup[]>;
  /** Makes a short-lived token that can only read this repository. */
  mintReadToken?(): Promise<string>;
}

export interface Forge {
  /** The login that its comments bear. */
  whoami(): Promise<string>;
  repository(name: string): ForgeRepository;
}

export interface ForgeAccess {
  url: string;
  credential: { token: string } | { app_id: number; private_key: string };
}

/** Logins are caseless on all three forges. */
export function isSameLogin(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
