package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.LogVersions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.version.ReplayLog;
import java.util.List;

/** Plans the transaction of some replayed dead letters, as that of any other changes. */
public final class ReplayPlanner {
  private ReplayPlanner() {}

  /** The log cursors are the first connector's, so a replay leaves them as they are. */
  public static ReplayLog.WithRows.ReplayWrite plan(
      List<TableChange> changes,
      List<ReplayLog.Replayed> entries,
      SinkOptions options,
      TableStore store,
      LogVersions logVersions) {
    BatchPlanner planner = new BatchPlanner(options.remembersDeletes());
    changes.forEach(planner::add);
    TransactionPlan plan = TransactionPlan.of(planner, options, store, logVersions);
    return new ReplayLog.WithRows.ReplayWrite(
        plan.batches(), new VersionUpdate(List.of(), plan.versions().deletes()), entries);
  }
}
