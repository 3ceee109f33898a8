package io.tenon.connect.jdbc.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.join.LookupTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartialCacheTest {
  private final AtomicLong clock = new AtomicLong();
  private final List<Long> loads = new ArrayList<>();

  /** Negative keys have no row. */
  private final LookupTable table =
      new LookupTable() {
        @Override
        public Signature signature() {
          return new Signature("t", List.of(), List.of());
        }

        @Override
        public List<Object[]> find(Object[] key) {
          loads.add((Long) key[0]);
          return (Long) key[0] < 0 ? List.of() : List.<Object[]>of(key);
        }
      };

  @ParameterizedTest
  @CsvSource({"expire-after-write,2", "expire-after-access,1"})
  void rowExpires(String option, int loadsWhileInUse) {
    PartialCache cache = cache(Map.of(option, "10 s"));
    for (int second : new int[] {0, 6, 12}) {
      clock.set(TimeUnit.SECONDS.toNanos(second));
      cache.find(new Object[] {1L});
    }
    assertThat(loads).hasSize(loadsWhileInUse);
    clock.set(TimeUnit.SECONDS.toNanos(23));
    cache.find(new Object[] {1L});
    assertThat(loads).hasSize(loadsWhileInUse + 1);
  }

  @ParameterizedTest
  @CsvSource({"true,1", "false,2"})
  void missIsRememberedByOption(String remember, int expectedLoads) {
    PartialCache cache = cache(Map.of("max-rows", "10", "cache-missing-key", remember));
    assertThat(cache.find(new Object[] {-1L})).isEmpty();
    assertThat(cache.find(new Object[] {-1L})).isEmpty();
    assertThat(loads).hasSize(expectedLoads);
  }

  @Test
  void sizeIsBounded() {
    PartialCache cache = cache(Map.of("max-rows", "10"));
    LongStream.range(0, 200).forEach(key -> cache.find(new Object[] {key % 100}));
    assertThat(loads).hasSizeBetween(190, 200);
  }

  private PartialCache cache(Map<String, String> settings) {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "connection.url", "unused", "table", "t", "on", "a=b", "lookup.cache", "PARTIAL"));
    settings.forEach((name, value) -> options.put("lookup.partial-cache." + name, value));
    return new PartialCache(table, 1, JdbcLookupOptions.of(options).cache(), clock::get);
  }
}
