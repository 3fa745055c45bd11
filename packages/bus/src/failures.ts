import { errors } from "@nats-io/transport-node";
import { CotejoError, invalid, messageOf, outage } from "#runtime";

/** Nobody is subscribed, as opposed to somebody being slow. */
export class NoResponder extends CotejoError {
  override readonly name = "NoResponder";
}

export const isDenial = (error: unknown) =>
  error instanceof errors.RequestError && error.cause instanceof errors.PermissionViolationError;

export function busFailure(error: unknown, what = "NATS"): CotejoError {
  if (error instanceof errors.InvalidArgumentError) return invalid(messageOf(error));
  if (isDenial(error)) return invalid(`These NATS credentials do not allow ${what}.`);
  return outage(`${what} is unavailable: ${messageOf(error)}`, error);
}

export const rejectAsBusFailure = (error: unknown) =>
  Promise.reject(error instanceof CotejoError ? error : busFailure(error));
