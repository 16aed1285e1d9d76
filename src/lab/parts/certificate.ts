import { mkdirSync } from 'node:fs';
import { words } from './host.ts';
import { WORK, type Lab } from './lab.ts';

export interface Certificate {
  key: string;
  /** Self-signed, so it is its own authority. */
  certificate: string;
  /** A folder that holds only the certificate. */
  trustFolder: string;
}

export async function makeCertificate(lab: Lab, names: string[]): Promise<Certificate> {
  const trustFolder = `${WORK}/trust`;
  const [key, certificate] = [`${WORK}/key.pem`, `${trustFolder}/ca.crt`];
  mkdirSync(trustFolder);
  await lab.hub.run(words`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=lab
    -addext subjectAltName=${names.map((name) => `DNS:${name}`).join(',')} -keyout ${key} -out ${certificate}`);
  return { key, certificate, trustFolder };
}
