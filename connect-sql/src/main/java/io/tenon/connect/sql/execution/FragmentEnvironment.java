package io.tenon.connect.sql.execution;

import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.CachedState;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import io.tenon.connect.sql.state.StateCache;
import java.util.function.Function;

/** What the operators of one fragment on one partition share. */
public record FragmentEnvironment(
    TaskEnvironment task,
    FragmentContext engine,
    EffectLog effects,
    HeapShare heap,
    BadRecordPolicy badRecords) {
  /**
   * Returns whether a table's every update is sent, and not only each key's last before a commit.
   */
  public boolean sendsEveryUpdate() {
    return task.options().emitInterval().isZero();
  }

  /** Returns a cache before a store whose keys have no TTL. */
  public <S extends CachedState> StateCache<S> newCache(
      ByteStore store, Function<BinaryKey, S> factory) {
    return new StateCache<>(store, factory, heap, null, task.clock());
  }
}
