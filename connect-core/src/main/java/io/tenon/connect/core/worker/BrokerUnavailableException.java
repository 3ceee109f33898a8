package io.tenon.connect.core.worker;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * The consumer cannot answer until the worker has polled again: its brokers are away, or its group
 * is rebalancing. A sink waits for that as long as the worker does, with no deadline of its own.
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
