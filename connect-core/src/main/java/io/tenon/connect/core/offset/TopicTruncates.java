package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.TruncatePoint;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What all partitions of a topic have committed about truncates, at one moment. */
final class TopicTruncates {
  private static final Comparator<Committed> EARLIEST =
      Comparator.comparing((Committed each) -> each.state.point(), TruncatePoint.ORDER)
          .thenComparingInt(each -> each.partition.partition());

  private final int partitions;
  private final List<Committed> states = new ArrayList<>();
  private long highestVersion = -1;

  /** A partition's state, and the offset with which it was committed. */
  record Committed(TopicPartition partition, TruncateState state, long offset) {
    boolean isPending() {
      return state.phase() == TruncateState.Phase.LEADING && offset <= state.offset();
    }

    boolean isWaiting() {
      return state.phase() == TruncateState.Phase.WAITING;
    }
  }

  TopicTruncates(
      String name, WorkerConsumer.Topic topic, Map<TopicPartition, OffsetAndMetadata> committed) {
    partitions = topic.partitions();
    for (int number = 0; number < partitions; number++) {
      TopicPartition partition = new TopicPartition(name, number);
      OffsetAndMetadata offset = committed.get(partition);
      CommitMetadata metadata = CommitMetadata.of(offset);
      if (metadata != null && metadata.isOf(topic)) {
        highestVersion = Math.max(highestVersion, metadata.version());
        if (metadata.truncate() != null) {
          states.add(
              new Committed(partition, metadata.truncate(), requireNonNull(offset).offset()));
        }
      }
    }
  }

  /** No partition has committed a higher version from {@link RecordVersions}. */
  long highestVersion() {
    return highestVersion;
  }

  @Nullable Committed of(TopicPartition partition) {
    return states.stream().filter(each -> each.partition.equals(partition)).findAny().orElse(null);
  }

  /**
   * The earliest truncate that is yet to be applied, counting an announcement not yet committed.
   */
  @Nullable Committed leader(@Nullable Committed announced) {
    return Stream.concat(states.stream().filter(Committed::isPending), Stream.ofNullable(announced))
        .min(EARLIEST)
        .orElse(null);
  }

  boolean hasApplied(TruncatePoint point) {
    List<Committed> same =
        states.stream().filter(each -> each.state.point().isSame(point)).toList();
    return same.stream().noneMatch(Committed::isPending)
        && !same.stream().allMatch(Committed::isWaiting);
  }

  /** Null if no partition knows of a truncate that has been applied. */
  @Nullable TruncateState lastApplied() {
    return states.stream()
        .filter(each -> hasApplied(each.state.point()))
        .max(EARLIEST)
        .map(Committed::state)
        .orElse(null);
  }

  boolean hasWaiting() {
    return states.stream().anyMatch(Committed::isWaiting);
  }

  /** The numbers of the partitions, other than the leader's, that do not yet wait for it. */
  List<Integer> notWaitingFor(Committed leader) {
    Set<Integer> ready = new HashSet<>(Set.of(leader.partition.partition()));
    states.stream()
        .filter(each -> each.isWaiting() && each.state.point().isSame(leader.state.point()))
        .forEach(each -> ready.add(each.partition.partition()));
    return IntStream.range(0, partitions).boxed().filter(each -> !ready.contains(each)).toList();
  }
}
