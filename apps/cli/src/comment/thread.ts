export interface Comment {
  id: number;
  author: string | null;
  body: string;
}

/** The comments of the pull or merge request that a CI job runs for. */
export interface Thread {
  /** The request's head when the job was started. */
  commit: string;
  /** What to set when the token may not write. */
  remedy: string;
  readHead(): Promise<string>;
  /** Whom the token most likely writes as. */
  readAuthor(): Promise<string>;
  list(): Promise<Comment[]>;
  add(body: string): Promise<Comment>;
  edit(id: number, body: string): Promise<unknown>;
  remove(id: number): Promise<unknown>;
}
