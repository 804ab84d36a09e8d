declare module 'proxy-from-env' {
  /** Empty when the URL is to be reached directly. */
  export function getProxyForUrl(url: string): string;
}
