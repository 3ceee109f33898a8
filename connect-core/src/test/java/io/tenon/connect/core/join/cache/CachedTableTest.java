package io.tenon.connect.core.join.cache;

import static io.tenon.connect.core.join.cache.MemoryTable.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.time.ManualClock;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CachedTableTest {
  private static final CacheOptions PARTIAL = CacheSettings.parse("partial", "~max-rows=10");

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final MemoryTable table = new MemoryTable();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyKeyIsAnsweredOnceByATableThatAnswersOnlyTheFirstKeys(boolean partial) {
    table.insert(1, "a");
    table.insert(3, "c");
    table.maxKeysAnswered = 2;

    try (CachedTable cached = open(table, partial ? PARTIAL : new CacheOptions.None())) {
      assertThat(values(cached, Long.MAX_VALUE, 1, 2, 1, 3)).containsExactly("a", "", "a", "c");
    }

    assertThat(table.queries).containsExactly(List.of(1L, 2L, 3L), List.of(3L));
  }

  @Test
  void cachedMissIsLookedUpAgainOnceItIsAsOldAsTheCallerAllows() {
    try (CachedTable cached = open(table, PARTIAL)) {
      values(cached, Long.MAX_VALUE, 1);
      table.insert(1, "late");
      clock.advance(Duration.ofMillis(100));

      assertThat(values(cached, 101, 1)).containsExactly("");
      assertThat(values(cached, 100, 1)).containsExactly("late");
    }
  }

  @Test
  void metricsArePublishedUntilTheTableIsClosed() throws JMException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName bean = new ObjectName("io.tenon.connect:type=lookup,table=rates,instance=0");
    try (CachedTable cached = open(table, PARTIAL)) {
      values(cached, Long.MAX_VALUE, 1, 2);
      values(cached, Long.MAX_VALUE, 1);

      String[] names = {"hitCount", "missCount", "loadCount", "numCachedRecords"};
      assertThat(server.getAttributes(bean, names).asList())
          .map(Attribute::getValue)
          .containsExactly(1L, 2L, 1L, 2L);
    }
    assertThat(server.isRegistered(bean)).isFalse();
  }

  @Test
  void fullCacheIsRefusedForATableThatCannotBeScanned() {
    LookupTable unscannable = new MeteredTable(table, new LookupMetrics(clock));
    CacheOptions full = CacheSettings.parse("full", "~periodic-reload.interval=1 h");

    assertThatThrownBy(() -> open(unscannable, full))
        .isInstanceOf(OptionException.class)
        .hasMessageContaining("use PARTIAL");
  }

  private CachedTable open(LookupTable source, CacheOptions options) {
    return new CachedTable(
        "rates", source, options, JoinOptions.Matches.FAIL, Duration.ofSeconds(1), clock);
  }
}
