package io.tenon.connect.core.worker;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * The consumer cannot answer until the worker has polled again, because its brokers are unreachable
 * or its group is rebalancing. A sink waits for as long as the worker does, with no timeout of its
 * own.
 */
public final class BrokerUnavailableException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public BrokerUnavailableException(String problem) {
    super(problem);
  }

  BrokerUnavailableException(RuntimeException cause) {
    super(cause.toString(), cause);
  }
}
