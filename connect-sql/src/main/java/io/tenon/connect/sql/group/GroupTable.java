package io.tenon.connect.sql.group;

import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import io.tenon.connect.sql.state.BufferedStore;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.StateCache;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The groups of one partition. Before a commit it passes on one change for each group that has
 * changed, or with {@code emit.interval.ms=0} each change at once.
 */
final class GroupTable {
  final ByteStore store;
  final StateCache<GroupState> cache;
  private final Function<GroupState, @Nullable Object[]> rows;
  private final ResultOutlet outlet;
  private final boolean sendsChanges;
  private final boolean sendsEveryUpdate;

  /** The function makes the row of a group that is not empty. */
  GroupTable(
      PlanNode.AggregateNode node,
      FragmentEnvironment fragment,
      Function<GroupState, @Nullable Object[]> rows,
      ResultOutlet outlet) {
    this.rows = rows;
    this.outlet = outlet;
    WindowSpec window = node.window();
    sendsChanges = window == null || !window.emitsFinal();
    sendsEveryUpdate = fragment.sendsEveryUpdate();
    List<Aggregator> aggregators = node.aggregators();
    ByteStore direct = fragment.engine().store(node.stateName());
    // A window or a value of a multiset is often gone again before the next commit.
    boolean isShortLived =
        window != null
            || node.expiryMs() > 0
            || aggregators.stream().anyMatch(each -> each.totals().get().storesValues());
    store = isShortLived ? new BufferedStore(direct, fragment.heap()) : direct;
    cache =
        new StateCache<>(
            store,
            key -> new GroupState(key, aggregators),
            fragment.heap(),
            node.ttl(),
            fragment.task().clock());
  }

  /** Returns a group that is about to change, with the row that its change will retract. */
  GroupState open(byte[] key) {
    GroupState group = cache.get(key);
    if (sendsChanges && (sendsEveryUpdate || !group.isChanged())) {
      group.sentRow = rowOf(group);
    }
    return group;
  }

  /** Adds a partial aggregate to an open group, and ends its change. */
  void merge(GroupState group, BinaryInput partial) {
    int start = partial.position();
    group.merge(partial, store);
    close(group, partial.position() - start);
  }

  void close(GroupState group, int addedBytes) {
    cache.changed(group, addedBytes);
    if (sendsEveryUpdate) {
      send(group);
    }
  }

  /** Sends the changes, and leaves nothing in memory alone. */
  void flush() {
    writeBack();
    if (store instanceof BufferedStore buffered) {
      buffered.flush();
    }
  }

  /** Sends the changes, after which a search of the store finds every group as it is. */
  void writeBack() {
    cache.writeBack(
        group -> {
          if (!sendsEveryUpdate) {
            send(group);
          }
        });
  }

  /**
   * Sends the changes of the new groups before this key, and empties them so that none is stored.
   */
  void dropUnstoredBefore(byte[] key) {
    for (GroupState group : cache.unstoredBefore(key)) {
      if (!sendsEveryUpdate) {
        send(group);
      }
      group.clear();
    }
  }

  private void send(GroupState group) {
    if (sendsChanges) {
      outlet.send(group.sentRow, rowOf(group), group.time);
      group.sentRow = null;
    }
  }

  private @Nullable Object @Nullable [] rowOf(GroupState group) {
    return group.isEmpty() ? null : rows.apply(group);
  }
}
