package io.tenon.connect.sql.time;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.execution.SourceMonitor.SourceSnapshot;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.TimePlan.WatermarkSource;
import io.tenon.connect.sql.shuffle.SenderProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The progress of one source partition: its watermarks, its offset, and whether it is idle. They
 * are committed with the offset, where the tasks of the other partitions can read them.
 *
 * <p>An idle partition must hold nothing back. So it raises its own watermark to the least of the
 * partitions that are not idle, or to the greatest if all are. A step's watermark is then always
 * the least of its senders', and a record that comes after all is judged here, where its bytes are.
 */
public final class SourceProgress {
  private static final String IDLE = "idle";
  private static final String LAST_RECORD_AT = "at";

  private final TopicPartition partition;
  private final FragmentEnvironment fragment;
  private final Clock clock;
  private final List<PartitionWatermark> watermarks = new ArrayList<>();
  private long lastRecordAt;

  /**
   * A task that has just started waits the whole timeout, since other tasks may be starting too.
   */
  private long quietSince;

  private boolean hasNewRecord;
  private boolean isIdle;

  public SourceProgress(String topic, FragmentEnvironment fragment) {
    this.fragment = fragment;
    partition = new TopicPartition(topic, fragment.engine().partition());
    clock = fragment.task().clock();
    quietSince = clock.millis();
    lastRecordAt = fragment.engine().offsetMetadata(LAST_RECORD_AT);
  }

  /**
   * Returns the operator that keeps the watermark of a scan or a TIMESTAMP property.
   *
   * @param next builds the operator after it, given the progress of the origin's rows
   */
  public Operator track(
      PlanNode origin, Function<Supplier<@Nullable SenderProgress>, Operator> next) {
    String name = WatermarkSource.nameOf(origin);
    PartitionWatermark watermark =
        watermarks.stream()
            .filter(each -> each.name.equals(name))
            .findAny()
            .orElseGet(() -> new PartitionWatermark(origin, fragment, this::noteRecord));
    if (!watermarks.contains(watermark)) {
      watermarks.add(watermark);
      watermark.connect(next.apply(() -> progressOf(watermark)));
    }
    return watermark;
  }

  /** A skipped or a bad record has no time, so a partition that has only those goes idle. */
  private void noteRecord() {
    hasNewRecord = true;
    isIdle = false;
  }

  public void flush() {
    if (watermarks.isEmpty()) {
      return;
    } else if (hasNewRecord) {
      hasNewRecord = false;
      lastRecordAt = clock.millis();
      quietSince = lastRecordAt;
      watermarks.forEach(watermark -> watermark.valueAtLastRecord = watermark.value);
    }
    put(IDLE, isIdle ? 1 : -1);
    put(LAST_RECORD_AT, lastRecordAt);
    for (PartitionWatermark watermark : watermarks) {
      put(PartitionWatermark.valueName(watermark.name), watermark.value);
      put(PartitionWatermark.lastRecordName(watermark.name), watermark.valueAtLastRecord);
    }
  }

  /** Notices idleness, and then follows the other partitions. Call {@link #flush} first. */
  public void tick() {
    if (watermarks.isEmpty()) {
      return;
    }
    SourceSnapshot snapshot = fragment.task().sources().latest();
    if (snapshot.takenAt() - quietSince >= fragment.task().options().idleTimeout().toMillis()
        && fragment.engine().position()
            >= snapshot.ends().getOrDefault(partition, Long.MAX_VALUE)) {
      isIdle = true;
      put(IDLE, 1);
      watermarks.forEach(
          watermark ->
              watermark.value = Math.max(watermark.value, followed(watermark.timeline, snapshot)));
    }
  }

  /** Returns the watermark that the partitions of these sources have together. */
  private long followed(List<WatermarkSource> timeline, SourceSnapshot snapshot) {
    long leastActive = Long.MAX_VALUE;
    long greatest = -1;
    long atLastRecord = -1;
    long lastAt = -1;
    for (WatermarkSource source : timeline) {
      for (int i = 0; i < fragment.task().sources().partitionsOf(source.topic()); i++) {
        TopicPartition other = new TopicPartition(source.topic(), i);
        ToLongFunction<String> metadata =
            other.equals(partition)
                ? fragment.engine()::offsetMetadata
                : snapshot.metadata().getOrDefault(other, name -> -1);
        long watermark = metadata.applyAsLong(PartitionWatermark.valueName(source.name()));
        leastActive =
            metadata.applyAsLong(IDLE) > 0 ? leastActive : Math.min(leastActive, watermark);
        greatest = Math.max(greatest, watermark);
        atLastRecord =
            Math.max(
                atLastRecord,
                metadata.applyAsLong(PartitionWatermark.lastRecordName(source.name())));
        lastAt = Math.max(lastAt, metadata.applyAsLong(LAST_RECORD_AT));
      }
    }
    if (leastActive < Long.MAX_VALUE) {
      return leastActive;
    }
    return fragment.task().options().closesIdleWindows() && atLastRecord >= 0
        ? Math.max(greatest, atLastRecord + snapshot.takenAt() - lastAt)
        : greatest;
  }

  private SenderProgress progressOf(PartitionWatermark watermark) {
    long position = fragment.engine().position();
    return new SenderProgress(
        watermark.value, isIdle, position < 0 ? null : Map.of(partition, position));
  }

  private void put(String name, long value) {
    if (fragment.engine().offsetMetadata(name) != value) {
      fragment.engine().putOffsetMetadata(name, value);
    }
  }
}
