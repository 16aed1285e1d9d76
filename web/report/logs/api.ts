import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../src/model/errors.ts';

interface Answer<Value> {
  /** The last answer, which stays while the next is awaited. */
  value?: Value;
  error?: string;
  loading: boolean;
}

/** Asks the page's own server for `url`, whenever that changes. */
export function useAnswer<Value>(url: string | undefined): Answer<Value> {
  const [answer, setAnswer] = useState<{ url?: string; value?: Value; error?: string }>({});
  useEffect(() => {
    if (url === undefined) return undefined;
    const request = new AbortController();
    ask<Value>(url, request.signal).then(
      (value) => setAnswer({ url, value }),
      (error: unknown) => request.signal.aborted || setAnswer({ url, error: messageOf(error) }),
    );
    return () => request.abort();
  }, [url]);
  return { ...answer, loading: url !== answer.url };
}

async function ask<Value>(url: string, signal: AbortSignal): Promise<Value> {
  const response = await fetch(url, { signal }).catch(() => {
    throw new Error('The server does not answer. Is faultline serve still running?');
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Value;
}

export function withParameters(path: string, parameters: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

export function fileLink(input: number, path: string, line?: number): string {
  return withParameters('#logs', { input, path, line });
}
