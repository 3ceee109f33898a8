package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.version.PrunedRange;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Two replays of one table, on any database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class ReplayLogTest {
  @RegisterExtension final TestDatabase db;

  private ReplayLog.WithRows first;
  private ReplayLog.WithRows second;
  private Table table;

  ReplayLogTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void watchTheTableTwice() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    JdbcTableStore store = db.store();
    table = store.describe(TableName.parse("t"));
    first = store.replays();
    second = db.store().replays();
    first.watch(table);
    second.watch(table);
  }

  @Test
  void replayIsFencedUntilItHasSeenWhatAnotherWrote() {
    write(first, "a");
    assertThatThrownBy(() -> write(second, "b")).isInstanceOf(FencedException.class);

    second.watch(table);
    write(second, "c");
    write(second, "d");
    assertThatThrownBy(() -> write(first, "e")).isInstanceOf(FencedException.class);

    assertThat(first.replayed(table, List.of("a", "b", "c", "d", "e")))
        .containsExactlyInAnyOrder("a", "c", "d");
  }

  @Test
  void pruningLeavesARangeAndFencesOtherReplays() {
    List.of("a", "b", "c", "d").forEach(id -> write(first, id));
    second.watch(table);
    PrunedRange range = new PrunedRange(new TopicPartition("t", 0), 7, 1_000, 1);

    first.prune(table, List.of(range), List.of("a"));

    assertThat(second.prunedRanges(table)).containsExactly(Map.entry(range.partition(), range));
    assertThat(second.entriesAfter(table, null, 2))
        .extracting(VersionStore.Entry::id)
        .containsExactly("b", "c");
    assertThat(second.entriesAfter(table, "c", 2))
        .extracting(VersionStore.Entry::id)
        .containsExactly("d");
    assertThatThrownBy(() -> write(second, "a")).isInstanceOf(FencedException.class);
  }

  private void write(ReplayLog.WithRows log, String id) {
    log.write(
        Set.of(),
        offsets ->
            new ReplayLog.WithRows.ReplayWrite(
                List.of(),
                VersionUpdate.NONE,
                List.of(new ReplayLog.Replayed(table, id, "t-0@0"))));
  }
}
