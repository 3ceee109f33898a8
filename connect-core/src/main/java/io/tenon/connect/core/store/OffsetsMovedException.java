package io.tenon.connect.core.store;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * A stored offset is not where the task left it: another task has written, or a commit in doubt
 * took effect.
 */
public final class OffsetsMovedException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public OffsetsMovedException(TopicPartition partition) {
    super("the stored offset of " + partition + " has moved");
  }
}
