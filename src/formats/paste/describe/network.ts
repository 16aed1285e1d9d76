import { balancerIngress, endpointSubsets } from '../tables/network.ts';
import { integer, intOrString, isPlaceholder, items } from '../tables/table.ts';
import { labelsOf } from './common.ts';
import { cited, type Draft, type DraftObject, parsed, textOf } from './draft.ts';
import { type Field, find, lineOf } from './fields.ts';

export function describedService(fields: readonly Field[]): DraftObject {
  const ports = fields.flatMap((field, at) => {
    if (field.key !== 'Port') return [];
    const [, name, port, protocol] = /^(?:(\S+)\s+)?(\d+)\/(\w+)$/.exec(field.value) ?? [];
    const following = fields.slice(at + 1, at + 3);
    const targetPort = parsed(find(following, 'TargetPort'), (value) => intOrString(value.split('/')[0]));
    const nodePort = parsed(find(following, 'NodePort'), (value) => integer(value.split(/\s+/).at(-1)));
    return [
      cited(
        { name: name === '<unset>' ? undefined : name, port: integer(port), protocol, targetPort, nodePort },
        field,
      ),
    ];
  });
  return {
    spec: {
      type: textOf(find(fields, 'Type')),
      selector: labelsOf(find(fields, 'Selector')),
      clusterIP: textOf(find(fields, 'IP')),
      externalName: textOf(find(fields, 'External Name')),
      sessionAffinity: textOf(find(fields, 'Session Affinity')),
      externalTrafficPolicy: textOf(find(fields, 'External Traffic Policy')),
      ports: ports.length > 0 ? ports : undefined,
    },
    status: {
      loadBalancer: {
        ingress: parsed(find(fields, 'LoadBalancer Ingress'), (value) =>
          balancerIngress(value.replace(/ \(\w+\)/g, '')),
        ),
      },
    },
  };
}

/** The Endpoints object that a Service's description shows, port by port. */
export function endpointsOfService(fields: readonly Field[]): DraftObject | undefined {
  const shown = fields.filter(({ key }) => key === 'Endpoints');
  const subsets = shown.flatMap((field) =>
    endpointSubsets(isPlaceholder(field.value) ? undefined : field.value).map((subset) => cited(subset, field)),
  );
  return shown.length > 0 ? { subsets: cited(subsets, shown[0]) } : undefined;
}

export function describedEndpoints(fields: readonly Field[]): DraftObject {
  const heading = find(fields, 'Subsets');
  const listed = heading?.children ?? [];
  const addresses = (field: Field | undefined): Draft => parsed(field, (value) => items(value)?.map((ip) => ({ ip })));
  const subsets = listed.flatMap((field, at) => {
    if (field.key !== 'Addresses') return [];
    const following = listed.slice(at + 1, at + 3);
    const ports = find(following, 'Ports')?.children.map(endpointPort);
    return [{ addresses: addresses(field), notReadyAddresses: addresses(find(following, 'NotReadyAddresses')), ports }];
  });
  return { subsets: cited(subsets, heading) };
}

function endpointPort(field: Field): Draft {
  const [, name, port, protocol] = /^(\S+)\s+(\d+)\s+(\w+)$/.exec(lineOf(field)) ?? [];
  return port && cited({ name: name === '<unset>' ? undefined : name, port: Number(port), protocol }, field);
}
