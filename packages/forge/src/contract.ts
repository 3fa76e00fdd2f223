export type MergeMethod = "merge" | "squash" | "rebase";

export interface RepositoryInfo {
  /** OWNER/REPO, as the forge spells it now. */
  name: string;
  /** What workers fetch from. */
  address: string;
  defaultBranch: string;
  isPrivate: boolean;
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
  /** Its page on the forge. */
  url?: string | undefined;
  /** The commit that a merged pull request became, if the forge names it. */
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
  /** A later review has a higher one. */
  id: number;
  author: string;
  /** The commit that it was written on. */
  head: string;
  stance: "approves" | "rejects" | "comments";
  body: string;
  /** Someone else may have altered its text. */
  mayBeEdited?: boolean | undefined;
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

/** `maintain` is also the role of those who administer or own the repository. */
export type Role = "none" | "read" | "write" | "maintain";

export type MergeAnswer = { merged: true } | { refused: string };

/** A commit of GitHub's own merge queue, which ends with that pull request. */
export interface MergeGroup {
  head: string;
  /** The branch's tip, or the group before it. */
  base: string;
  branch: string;
  number: number;
}

/** How the forge lets Veto move a branch. */
export interface LandingWays {
  method: MergeMethod;
  mayPush: boolean;
  /** The branch takes only a head that contains its tip. */
  needsUpToDate: boolean;
  /**
   * What the forge's own merge does with a head that lacks the tip. `fast-forward` and `tied` refuse it, and the
   * first lands the head as it is. `untied` merges it, and so could land a tree that was not tested.
   */
  ownMerge: "fast-forward" | "tied" | "untied";
}

/** The forge's rules for a repository's branches. Veto's account may be exempt from them, so Veto applies them itself. */
export interface Gate {
  /** Why this account, which may write, may not merge into the branch, and who may. */
  refusal(login: string, branch: string): Promise<string | undefined>;
  /** What the pull request still waits for. That it lacks the branch's tip counts only with `isUpToDate`. */
  obstacle(pull: Pull, options: { isUpToDate: boolean }): Promise<string | undefined>;
  /** Whether a check of another system is under way on its head. */
  isBeingChecked(pull: Pull): Promise<boolean>;
  ways(branch: string): Promise<LandingWays>;
  /** What lets a change reach the branch without Veto, a sentence each. */
  gaps(branch: string): Promise<string[]>;
  /** Closes those gaps that the forge lets it, and loosens nothing for anyone but Veto. */
  protect(branch: string): Promise<void>;
}

export const STATUS_NAME = "veto";

/** Every method throws ForgeError when the forge cannot be reached, or refuses. Lists are whole, and oldest first. */
export interface ForgeRepository {
  gate: Gate;
  describe(): Promise<RepositoryInfo>;
  /** Leaves exactly one webhook with this address. */
  installHook(url: string, secret: string): Promise<void>;
  removeHook(url: string): Promise<void>;
  /** For a forge that turns a failing webhook off. */
  isHookDisabled?(url: string): Promise<boolean>;
  role(login: string): Promise<Role>;
  /** Whether the forge says so. */
  isBot(login: string): Promise<boolean>;
  /** `team` is as CODEOWNERS names it, without the @. False if Veto's account may not see the team. */
  isMember(login: string, team: string): Promise<boolean>;
  branch(name: string): Promise<{ tip: string; isProtected: boolean } | undefined>;
  /** The text of the first of these files that the commit has. */
  firstFile(commit: string, paths: string[]): Promise<string | undefined>;
  openPulls(): Promise<Pull[]>;
  pull(number: number): Promise<Pull | undefined>;
  /** Those who pushed to it, or wrote or committed one of its commits. */
  contributors(pull: Pull): Promise<string[]>;
  comments(number: number): Promise<Comment[]>;
  /** Those that are submitted. An approval that was dismissed is left out. */
  reviews(number: number): Promise<PullReview[]>;
  /** `name` is an account's, or a team's. */
  requestReview(pull: Pull, name: string): Promise<void>;
  /** Whether the forge's own history shows that the pull request had this head and branch when the comment was written. */
  isUnchangedSince(pull: Pull, comment: Comment): Promise<boolean>;
  /** Edits the comment `id`, or adds one. */
  putComment(number: number, body: string, id?: number): Promise<Comment>;
  setStatus(head: string, status: Status, pull?: Pull): Promise<void>;
  /** Whether this is the status `veto` that the pull request shows now, whoever set it. */
  showsStatus(pull: Pull, status: Status): Promise<boolean>;
  retarget(number: number, branch: string): Promise<void>;
  /** The forge's own merge, which takes place only if the head is still `pull.head`. It is sent once. */
  merge(pull: Pull, method: MergeMethod): Promise<MergeAnswer>;
  /** For a forge that does not notice when a pull request's commits are pushed to its base, but can be told. */
  markMerged?(pull: Pull, commit: string): Promise<void>;
  /** The password with which git pushes. */
  writeToken(): Promise<string>;
  annotate?(head: string, annotations: Annotation[], url: string | undefined): Promise<void>;
  mergeGroups?(): Promise<MergeGroup[]>;
  /** Makes a short-lived token that can only read this repository. */
  mintReadToken?(): Promise<string>;
}

export interface Forge {
  /** The login that its comments bear. */
  whoami(): Promise<string>;
  /** Those of an organisation, a group or a user that the account sees, but for archived ones. */
  repositories(owner: string): Promise<string[]>;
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

export function mayWrite(role: Role): boolean {
  return role === "write" || role === "maintain";
}
