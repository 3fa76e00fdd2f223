const KEY = "veto.token.v1";

export function savedToken(): string | null {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

/** Unless it is to be remembered, the token goes when its tab closes. */
export function saveToken(token: string, remember: boolean): void {
  (remember ? localStorage : sessionStorage).setItem(KEY, token);
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}
