package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.TopicAdmin;

/** What a task knows of a topic that it reads. */
final class SourceTopic {
  final String name;
  final String id;

  /** How many partitions it has. */
  int partitions;

  /**
   * How many it had when the records that are yet to be read were written, at the least. It is
   * stored with each offset, and is 0 while it is not known.
   */
  int ordered;

  private final Clock clock;
  private long confirmedAt;

  SourceTopic(TopicAdmin.Topic topic, int ordered, Clock clock) {
    name = topic.name();
    id = topic.id();
    partitions = topic.partitionCount();
    this.ordered = ordered;
    this.clock = clock;
    confirmedAt = clock.nanoTime();
  }

  boolean hasGrown() {
    return ordered > 0 && ordered < partitions;
  }

  boolean mayHaveGrown() {
    return ordered == 0;
  }

  void markGrown() {
    ordered = 1;
  }

  /** No record that is yet to be read was written before the topic last grew. */
  void markOrdered() {
    ordered = partitions;
  }

  /**
   * Asks for the topic, unless that was done this recently, and returns whether it has gained
   * partitions since. Throws if it is gone, or has been created anew.
   */
  boolean refresh(TopicAdmin brokers, long maxAgeNanos) {
    long now = clock.nanoTime();
    if (now - confirmedAt < maxAgeNanos) {
      return false;
    }
    TopicAdmin.Topic found = brokers.find(name);
    if (found == null) {
      throw new OutageException("the topic " + name + " is not there", null);
    } else if (!found.id().equals(id)) {
      throw QueryOffsets.createdAnew(name);
    }
    confirmedAt = now;
    int before = partitions;
    // A broker that is behind the others may not know the latest partitions yet.
    partitions = Math.max(before, found.partitionCount());
    return partitions > before;
  }
}
