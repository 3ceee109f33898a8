package io.tenon.connect.sql.group;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import io.tenon.connect.sql.shuffle.ShuffleOperator;
import io.tenon.connect.sql.shuffle.WorkSlice;
import io.tenon.connect.sql.state.Timers;
import org.jspecify.annotations.Nullable;

/**
 * The second half of an aggregate with no WINDOW. It merges the entries that {@link GroupCombiner}
 * has shuffled into each group's state.
 */
public final class GroupMerger implements ShuffleOperator {
  private final GroupTable groups;
  private final long expiryMs;
  private final Timers expiries;
  private final Clock clock;

  public GroupMerger(
      PlanNode.AggregateNode node,
      FragmentEnvironment fragment,
      GroupRows rows,
      ResultOutlet outlet) {
    groups =
        new GroupTable(
            node,
            fragment,
            group -> rows.complete(rows.withKey(new BinaryInput(group.bytes())), group),
            outlet);
    expiryMs = node.expiryMs();
    expiries = new Timers(groups.store, fragment.heap());
    clock = fragment.task().clock();
  }

  @Override
  public byte @Nullable [] process(
      JoinSide side, BinaryInput entry, byte @Nullable [] cursor, WorkSlice slice) {
    GroupState group = groups.open(entry.readSized());
    boolean isNew = group.isEmpty();
    if (isNew || groups.cache.isExpired(group)) {
      group.forget(groups.store);
    }
    groups.merge(group, entry);
    if (isNew && expiryMs > 0) {
      expiries.add(group.time + expiryMs, group.bytes());
    }
    return null;
  }

  @Override
  public boolean isDue(long watermark) {
    return expiries.isDue(watermark);
  }

  /** A group of a window that is past its retention is dropped, and its row stays in the result. */
  @Override
  public void advance(long watermark, WorkSlice slice) {
    groups.writeBack();
    slice.fire(expiries, watermark, this::onTimer);
  }

  @Override
  public void flush() {
    expiries.flush();
    groups.flush();
  }

  @Override
  public void evict() {
    groups.cache.evict();
  }

  @Override
  public void expire() {
    for (byte[] key : groups.cache.findExpired()) {
      GroupState group = groups.open(key);
      group.forget(groups.store);
      group.time = clock.millis();
      groups.close(group, 0);
    }
  }

  private void onTimer(Timers.EventTimer timer) {
    GroupState group = groups.cache.get(timer.key());
    group.forget(groups.store);
    groups.cache.changed(group, 0);
  }
}
