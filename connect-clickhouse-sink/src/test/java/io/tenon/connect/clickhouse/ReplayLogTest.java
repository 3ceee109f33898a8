package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.ReplayLog;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two replays of one table. */
class ReplayLogTest {
  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void zombieStoresNeitherRowsNorEntriesOnceAnotherReplayHasTakenTheTable() {
    db.upsertTable();
    Replay zombie = new Replay();
    zombie.log.take(zombie.table);
    zombie.append("first");

    Replay successor = new Replay();
    successor.log.take(successor.table);
    successor.append("later");
    successor.add("later");

    assertThatThrownBy(() -> zombie.append("first")).isInstanceOf(FencedException.class);
    assertThatThrownBy(() -> zombie.add("first")).isInstanceOf(FencedException.class);
    assertThatThrownBy(() -> zombie.store.checkNotTaken(zombie.table.name()))
        .isInstanceOf(FencedException.class);
    assertThat(db.live()).containsExactly("1|later");
    assertThat(zombie.log.replayed(zombie.table, List.of("first", "later")))
        .containsExactly("later");
  }

  @Test
  void replayThatHasMissedAnEntryCannotTakeTheTable() {
    db.upsertTable();
    Replay first = new Replay();
    first.log.take(first.table);
    Replay second = new Replay();
    first.add("later");

    assertThatThrownBy(() -> second.log.take(second.table)).isInstanceOf(FencedException.class);

    second.log.watch(second.table);
    second.log.take(second.table);
    second.append("planned again");
    assertThat(db.live()).containsExactly("1|planned again");
  }

  /** A task that has begun a round. All its rows have one version, so the last insert wins. */
  private final class Replay {
    final ClickHouseStore store =
        db.closeLater(
            new ClickHouseStore(
                ClickHouseSinkOptions.of(
                    db.options("name=c", TestServer.UPSERT, "replay.dead.letters=true")),
                Clock.SYSTEM));
    final Table table = store.describe(TableName.parse("t"));
    final ReplayLog.AfterRows log = store.replays();

    Replay() {
      log.watch(table);
    }

    void append(String name) {
      BitSet idAndName = new BitSet();
      idAndName.set(0, 2);
      Object[] row = {
        table.columns().get(0).type().from(null).apply(1),
        table.columns().get(1).type().from(null).apply(name),
        null,
        null
      };
      store.append(
          new Insert(table, idAndName, new BitSet(), new LazyRows(1, index -> row)),
          UUID.randomUUID().toString());
    }

    void add(String id) {
      log.add(table, List.of(new VersionStore.Entry(id, 1, "t-0@0")));
    }
  }
}
