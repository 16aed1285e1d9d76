import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIP, type AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { messageOf, UsageError } from '../model/errors.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';

/** The flags of `faultline serve`. */
export interface ServeOptions extends ListenOptions {
  kubeconfig?: string;
  store?: string;
}

export interface ListenOptions {
  host?: string;
  /** 0 takes a free port. */
  port: number;
  /** Host names, besides `localhost` and plain addresses, that requests may be addressed to. */
  allowHost?: string[];
  limits?: Limits;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/** Serves `routes` behind the guards that all of faultline's servers share. */
export async function listen(routes: Hono, options: ListenOptions): Promise<RunningServer> {
  const { host = '127.0.0.1', port, allowHost = [], limits = DEFAULT_LIMITS } = options;
  const names = new Set(['localhost', host, ...allowHost].map((name) => name.toLowerCase()));
  const app = new Hono();
  app.use(async (context, next) => {
    // Guards against DNS rebinding: a foreign page can point its own name at this machine, but the browser then sends
    // that name as the Host.
    const name = new URL(context.req.url).hostname.replace(/^\[|\]$/g, '');
    if (!names.has(name) && !isIP(name)) return context.text(`Host ${name} is not served; see --allow-host.\n`, 403);
    context.header('X-Content-Type-Options', 'nosniff');
    return next();
  });
  const tooLarge = `The request is larger than ${limits.requestBytes} bytes; see --limit requestBytes.\n`;
  app.use(bodyLimit({ maxSize: limits.requestBytes, onError: (context) => context.text(tooLarge, 413) }));
  app.route('/', routes);

  const handle = getRequestListener(app.fetch);
  const server = createServer((request, response) => void handle(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new UsageError(`cannot listen on ${host}:${port}: ${messageOf(error)}. Try another --port.`);
  }
  return {
    url: `http://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
