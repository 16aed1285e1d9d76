import type { ListenOptions } from '../../server/listen.ts';

export interface ServeOptions extends ListenOptions {
  kubeconfig?: string;
  store?: string;
}
