package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has the stall monitor say which table waits and why, while the oldest waiting record stays the
 * same.
 */
final class WaitReport {
  private final Activity activity;
  private final KeyProbe probe;
  private @Nullable WaitingRecord oldest;
  private volatile String table = "";

  WaitReport(Activity activity, KeyProbe probe) {
    this.activity = activity;
    this.probe = probe;
  }

  /** Call this after each round, while the writer has no other activity. */
  void update(WaitingQueues queues, SinkWatermark watermark) {
    List<List<WaitingRecord>> all = queues.parentsFirst();
    WaitingRecord first =
        all.stream()
            .map(queue -> queue.get(0))
            .min(Comparator.comparingLong(record -> record.sequence))
            .orElse(null);
    if (!Objects.equals(first, oldest)) {
      activity.finish();
      oldest = first;
    }
    if (first != null) {
      table = first.home.table.name();
      activity.begin(() -> table);
      activity.waitsBecause(
          WaitReason.foreignKey(
              first.first().position()
                  + " "
                  + explain(first, watermark)
                  + ". Changes that wait: "
                  + all.stream().mapToInt(List::size).sum()));
    }
  }

  void abandon() {
    activity.abandon();
    oldest = null;
  }

  private String explain(WaitingRecord record, SinkWatermark watermark) {
    if (record.obstacle == WaitingRecord.Obstacle.SOURCE_ORDER) {
      return watermark.laggard() == null
          ? "must follow an earlier change that waits too"
          : "must follow the earlier changes in "
              + watermark.laggard()
              + ", which has not been read that far";
    }
    for (WaitingChange change : record.changes) {
      Optional<String> known =
          Stream.concat(
                  probe.missingParents(change).stream()
                      .map(end -> "refers to a row that " + end.key().parent() + " lacks"),
                  probe.remainingChildren(change).stream()
                      .map(end -> "removes a row that " + end.key().child() + " still refers to"))
              .findFirst();
      if (known.isPresent()) {
        return known.get();
      }
    }
    return record.refusal == null
        ? "is about to be tried"
        : "breaks a constraint that a later change may mend";
  }
}
