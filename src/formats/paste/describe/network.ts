// The descriptions of Services, their endpoints, what routes to them, and NetworkPolicies.
import { ABSENT, NONE } from '../partial.ts';
import { balancerIngress, endpointSubsets } from '../tables/network.ts';
import { integer, intOrString, isPlaceholder, items, labelSelector } from '../tables/table.ts';
import { labelsOf, listOf } from './common.ts';
import {
  cited,
  entriesOf,
  flagOf,
  numberOf,
  parsed,
  shownAs,
  textOf,
  type DraftObject,
  type DraftValue,
  type Related,
} from './draft.ts';
import { find, lineOf, runsOf, tableRows, type Field } from './fields.ts';

// `Port: http 80/TCP`, and the lines that follow it.
function portsOfService(fields: readonly Field[]): { name?: string; port?: number; protocol?: string; own: Field[] }[] {
  return runsOf(fields, ({ key }) => key === 'Port').map((own) => {
    const [, name, port, protocol] = /^(?:(\S+)\s+)?(\d+)\/(\w+)$/.exec(own[0].value) ?? [];
    return { name: name === '<unset>' ? undefined : name, port: integer(port), protocol, own };
  });
}

export function describedService(fields: readonly Field[]): DraftObject {
  const ports = portsOfService(fields).map(({ name, port, protocol, own }) => {
    const targetPort = parsed(find(own, 'TargetPort'), (value) => intOrString(value.split('/')[0]));
    const nodePort = parsed(find(own, 'NodePort'), (value) => integer(value.split(/\s+/).at(-1)));
    const appProtocol = textOf(find(own, 'AppProtocol'));
    return cited({ name: name ?? ABSENT, port, protocol, targetPort, nodePort, appProtocol }, own[0]);
  });
  // Its addresses would stand between these two lines.
  const isBalanced = find(fields, 'Type')?.value === 'LoadBalancer' && find(fields, 'Session Affinity');
  return {
    spec: {
      type: textOf(find(fields, 'Type')),
      selector: labelsOf(find(fields, 'Selector')),
      clusterIP: textOf(find(fields, 'IP')),
      clusterIPs: parsed(find(fields, 'IPs'), items),
      externalIPs: parsed(find(fields, 'External IPs'), items),
      externalName: textOf(find(fields, 'External Name')),
      sessionAffinity: textOf(find(fields, 'Session Affinity')),
      externalTrafficPolicy: textOf(find(fields, 'External Traffic Policy')),
      internalTrafficPolicy: textOf(find(fields, 'Internal Traffic Policy')),
      ports: ports.length > 0 ? ports : undefined,
    },
    status: {
      loadBalancer: {
        ingress:
          parsed(find(fields, 'LoadBalancer Ingress'), (value) => balancerIngress(value.replace(/ \(\w+\)/g, ''))) ??
          (isBalanced ? cited([], find(fields, 'Type')) : undefined),
      },
    },
  };
}

/** The Endpoints object that a Service's description shows, port by port. */
export function endpointsOfService(fields: readonly Field[]): Related[] {
  const shown = fields.filter(({ key }) => key === 'Endpoints');
  if (!shown[0] || find(fields, 'External Name')) return [];
  const ports = new Map(
    portsOfService(fields).map(({ name, protocol, own }) => [find(own, 'Endpoints'), { name, protocol }]),
  );
  const subsets = shown.flatMap((field) =>
    endpointSubsets(isPlaceholder(field.value) ? undefined : field.value, ports.get(field)).map((subset) =>
      cited(subset, field),
    ),
  );
  return [{ kind: 'Endpoints', at: shown[0], draft: { subsets: cited(subsets, shown[0]) } }];
}

export function describedEndpoints(fields: readonly Field[]): DraftObject {
  const heading = find(fields, 'Subsets');
  const listed = heading?.children ?? [];
  const addresses = (field: Field | undefined): DraftValue =>
    parsed(field, (value) => items(value)?.map((ip) => ({ ip })));
  const subsets = listed.flatMap((field, at) => {
    if (field.key !== 'Addresses') return [];
    const following = listed.slice(at + 1, at + 3);
    const ports = find(following, 'Ports')?.children.map(endpointPort);
    return [{ addresses: addresses(field), notReadyAddresses: addresses(find(following, 'NotReadyAddresses')), ports }];
  });
  return { subsets: cited(subsets, heading) };
}

function endpointPort(field: Field): DraftValue {
  const [, name, port, protocol] = /^(\S+)\s+(\d+)\s+(\w+)$/.exec(lineOf(field)) ?? [];
  return port && cited({ name: name === '<unset>' ? undefined : name, port: Number(port), protocol }, field);
}

export function describedSlice(fields: readonly Field[]): DraftObject {
  const [ports, heading] = [find(fields, 'Ports'), find(fields, 'Endpoints')];
  const endpoints = heading?.children.map((field) => {
    const { children } = field;
    const targetRef = parsed(find(children, 'TargetRef'), (value) => ({
      kind: value.split('/')[0],
      name: value.split('/')[1],
    }));
    const conditions = { ready: flagOf(find(find(children, 'Conditions')?.children, 'Ready')) };
    const place = { nodeName: textOf(find(children, 'NodeName')), zone: textOf(find(children, 'Zone')) };
    return cited({ addresses: parsed(field, items), conditions, targetRef, ...place }, field);
  });
  return {
    addressType: textOf(find(fields, 'AddressType')),
    ports: cited(ports?.children.map(endpointPort), ports),
    endpoints: cited(endpoints, heading),
  };
}

// `/old  cart:80 (10.9.1.7:8080)`
const PATH_AND_BACKEND = /(?:^|\s)(?:(\/\S*)\s+)?([a-z][a-z\d-]*):([\w-]+) \(/;

function backendIn(text: string): DraftValue {
  const [, , name, port = ''] = PATH_AND_BACKEND.exec(text) ?? [];
  return name && { service: { name, port: /^\d+$/.test(port) ? { number: Number(port) } : { name: port } } };
}

export function describedIngress(fields: readonly Field[]): DraftObject {
  const heading = find(fields, 'Rules');
  const lines = tableRows(heading?.children).map(([, field]) => field);
  const rules = runsOf(lines, (field) => !/\s/.test(lineOf(field))).map(([host, ...below]) => {
    const paths = below.map((field) =>
      cited({ path: PATH_AND_BACKEND.exec(lineOf(field))?.[1], backend: backendIn(lineOf(field)) }, field),
    );
    return cited({ host: host.value === '*' ? undefined : host.value, http: { paths } }, host);
  });
  return {
    spec: {
      ingressClassName: textOf(find(fields, 'Ingress Class')),
      // Older versions name a backend in kube-system where none is set.
      defaultBackend: parsed(find(fields, 'Default backend'), (value) =>
        value.startsWith('default-http-backend:80 ') ? undefined : backendIn(value),
      ),
      tls: listOf(find(fields, 'TLS'), (text) => {
        const [, secretName, hosts] = /^(?:SNI routes|(\S+) terminates) ?(.*)/.exec(text) ?? [];
        return { secretName, hosts: items(hosts) };
      }),
      rules: cited(rules, heading),
    },
    status: { loadBalancer: { ingress: shownAs(find(fields, 'Address'), balancerIngress) } },
  };
}

export function describedIngressClass(fields: readonly Field[]): DraftObject {
  return { spec: { controller: textOf(find(fields, 'Controller')) } };
}

export function describedRoute(fields: readonly Field[]): DraftObject {
  const host = find(fields, 'Requested Host');
  const [to, ...others] = runsOf(fields, ({ key }) => key === 'Service').map((own) => ({
    kind: 'Service',
    name: textOf(own[0]),
    weight: numberOf(find(own, 'Weight')),
  }));
  const lines = entriesOf(host).map(([, field]) => field);
  const ingress = runsOf(lines, (field) => / (?:on|by) router /.test(lineOf(field))).map(([field, below]) => {
    const [, verb, routerName, reason] =
      /(exposed on|rejected by) router ([^\s:]+)(?:: (\w+))?/.exec(lineOf(field)) ?? [];
    const message = below && cited(lineOf(below), below);
    return cited(
      {
        routerName,
        conditions: [{ type: 'Admitted', status: verb === 'exposed on' ? 'True' : 'False', reason, message }],
      },
      field,
    );
  });
  return {
    spec: {
      host: parsed(host, (value) => (value === '<auto>' ? undefined : value)),
      path: textOf(find(fields, 'Path')),
      tls: {
        termination: textOf(find(fields, 'TLS Termination')),
        insecureEdgeTerminationPolicy: textOf(find(fields, 'Insecure Policy')),
      },
      port: parsed(find(fields, 'Endpoint Port'), (value) =>
        value.startsWith('<') ? ABSENT : { targetPort: intOrString(value) },
      ),
      to,
      alternateBackends: others.length > 0 ? others : undefined,
    },
    status: { ingress: cited(ingress, host) },
  };
}

export function describedPolicy(fields: readonly Field[]): DraftObject {
  const spec = find(fields, 'Spec')?.children ?? fields;
  const types = find(spec, 'Policy Types');
  const rules = (direction: string, peers: 'From' | 'To'): DraftValue =>
    rulesIn(find(spec, `Allowing ${direction} traffic`), peers) ?? (types && ABSENT);
  return {
    spec: {
      podSelector: shownAs(find(spec, 'PodSelector'), labelSelector),
      policyTypes: parsed(types, items),
      ingress: rules('ingress', 'From'),
      egress: rules('egress', 'To'),
    },
  };
}

// A line of dashes parts the rules.
function rulesIn(heading: Field | undefined, peers: 'From' | 'To'): DraftValue {
  const rules: Field[][] = [[]];
  for (const field of heading?.children ?? []) {
    if (lineOf(field).startsWith('---')) rules.push([]);
    else if (field.key !== '') rules.at(-1)!.push(field);
  }
  const drafts = rules
    .filter((rule) => rule.length > 0)
    .map((rule) => {
      const listed = (key: RegExp, read: (field: Field) => DraftValue): DraftValue => {
        const own = rule.filter((field) => key.test(field.key) && !field.value.startsWith('<any>'));
        return own.length > 0 ? own.map((field) => cited(read(field), field)) : undefined;
      };
      return cited({ ports: listed(/^To Port/, port), [peers.toLowerCase()]: listed(/^(?:From|To)$/, peer) }, ...rule);
    });
  return cited(drafts, heading);
}

// `5432/TCP`, `admin/TCP`, `<nil>/UDP`, or as a range `6000-6010/UDP`.
function port({ key, value }: Field): DraftValue {
  const [shown = '', protocol] = value.split('/');
  if (!key.endsWith('Range')) return { port: shown === '<nil>' ? undefined : intOrString(shown), protocol };
  const [first, last] = shown.split('-');
  return { port: integer(first), endPort: integer(last), protocol };
}

function peer({ children }: Field): DraftValue {
  const block = find(children, 'IPBlock')?.children;
  const selector = (key: string): DraftValue => shownAs(find(children, key), (value) => labelSelector(value) ?? NONE);
  return {
    podSelector: selector('PodSelector'),
    namespaceSelector: selector('NamespaceSelector'),
    ipBlock: { cidr: textOf(find(block, 'CIDR')), except: parsed(find(block, 'Except'), items) },
  };
}
