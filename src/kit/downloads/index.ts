export {formatBytes} from '../amounts.ts';
export * from './addresses.ts';
export * from './download.ts';
export * from './files.ts';
export * from './obtain.ts';
export * from './packages.ts';
