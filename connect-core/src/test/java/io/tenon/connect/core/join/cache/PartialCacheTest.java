package io.tenon.connect.core.join.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a clock and a table that the test controls. */
class PartialCacheTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final List<Long> loads = new CopyOnWriteArrayList<>();
  private final Semaphore queries = new Semaphore(0);
  private final LookupMetrics metrics = new LookupMetrics(clock);
  private volatile Consumer<List<Long>> onLoad = keys -> {};

  /** Negative keys have no row. */
  private final LookupTable table =
      new LookupTable() {
        @Override
        public Signature signature() {
          return new Signature("t", List.of(), List.of(), false);
        }

        @Override
        public List<List<Object[]>> find(List<Object[]> keys, long missAgeMs) {
          List<Long> ids = keys.stream().map(key -> (Long) key[0]).toList();
          loads.addAll(ids);
          queries.release();
          onLoad.accept(ids);
          return keys.stream()
              .map(key -> (Long) key[0] < 0 ? List.<Object[]>of() : List.<Object[]>of(key))
              .toList();
        }
      };

  @ParameterizedTest
  @CsvSource({
    "~expire-after-write=10 s,2",
    "~expire-after-access=10 s,1",
    "lookup.cache.max-rows=5,2",
    "lookup.cache.max-rows=5;lookup.cache.ttl=7s,2"
  })
  void rowExpires(String settings, int loadsWhileInUse) {
    PartialCache cache = cache(settings);

    for (int second : new int[] {0, 6, 12}) {
      find(cache, second, 1);
    }
    assertThat(loads).hasSize(loadsWhileInUse);

    find(cache, 23, 1);
    assertThat(loads).hasSize(loadsWhileInUse + 1);
  }

  @ParameterizedTest
  @CsvSource({
    "~cache-missing-key=true,1",
    "~cache-missing-key=false,2",
    "lookup.cache.caching-missing-key=FALSE,2"
  })
  void missIsRememberedByOption(String setting, int expectedLoads) {
    PartialCache cache = cache("~max-rows=10;" + setting);

    assertThat(find(cache, 0, -1)).containsExactly(0);
    assertThat(find(cache, 0, -1)).containsExactly(0);
    assertThat(loads).hasSize(expectedLoads);
  }

  @Test
  void sizeIsBounded() {
    PartialCache cache = cache("~max-rows=10");

    LongStream.range(0, 200).forEach(key -> find(cache, 0, key % 100));

    assertThat(loads).hasSizeBetween(185, 200);
    assertThat(metrics.cachedRows.getAsLong()).isEqualTo(10);
  }

  @Test
  void rowInConstantUseOutlivesRowsThatAreUsedTwice() {
    PartialCache cache = cache("~max-rows=100");

    LongStream.range(1, 2000).forEach(key -> find(cache, 0, 0, key, key - 1));

    assertThat(loads).containsOnlyOnce(0L);
  }

  @Test
  void keyThatTwoTasksMissIsLoadedOnce() throws InterruptedException {
    PartialCache cache = cache("~max-rows=10");
    CompletableFuture<Void> release = new CompletableFuture<>();
    onLoad = keys -> awaitIf(keys.contains(1L), release);
    CompletableFuture<List<Integer>> first = inThread(() -> find(cache, 0, 1, 2));
    assertThat(queries.tryAcquire(30, TimeUnit.SECONDS)).isTrue();

    CompletableFuture<List<Integer>> second = inThread(() -> find(cache, 0, 2, 3, 2));
    assertThat(queries.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
    release.complete(null);

    assertThat(first.join()).containsExactly(1, 1);
    assertThat(second.join()).containsExactly(1, 1, 1);
    assertThat(loads).containsExactly(1L, 2L, 3L);
  }

  @Test
  void anotherTasksBadKeyIsNotThisOnes() throws InterruptedException {
    PartialCache cache = cache("~max-rows=10");
    CompletableFuture<Void> release = new CompletableFuture<>();
    onLoad = keys -> awaitIf(keys.contains(1L), release);
    CompletableFuture<List<Integer>> first = inThread(() -> find(cache, 0, 1, 2));
    assertThat(queries.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
    CompletableFuture<List<Integer>> second = inThread(() -> find(cache, 0, 2, 3));
    assertThat(queries.tryAcquire(30, TimeUnit.SECONDS)).isTrue();

    release.completeExceptionally(new BadRecordException("1 is refused"));

    assertThat(second.join()).containsExactly(1, 1);
    assertThatThrownBy(first::join).hasMessageContaining("1 is refused");
  }

  @Test
  void expiredRowsServeInAnOutageUpToTheFirstKeyThatNeedsTheDatabase() {
    PartialCache cache = cache("~expire-after-write=1 s;~max-stale=1 min");
    find(cache, 0, 5, -1);
    onLoad =
        keys -> {
          throw new OutageException("away", null);
        };

    assertThat(find(cache, 2, 5, 5, 6, 5)).containsExactly(1, 1);
    int tries = loads.size();
    assertThat(find(cache, 3, 5)).containsExactly(1);
    assertThat(loads).hasSize(tries);
    assertThat(metrics.staleHits.sum()).isEqualTo(3);
    assertThatThrownBy(() -> find(cache, 3, 6)).isInstanceOf(OutageException.class);
    assertThatThrownBy(() -> find(cache, 3, -1)).isInstanceOf(OutageException.class);
    assertThatThrownBy(() -> find(cache, 62, 5)).isInstanceOf(OutageException.class);

    onLoad = keys -> {};
    assertThat(find(cache, 63, 6)).containsExactly(1);
  }

  @Test
  void expiredRowIsNotServedUnlessAskedFor() {
    PartialCache cache = cache("~expire-after-write=1 s");
    find(cache, 0, 5);
    onLoad =
        keys -> {
          throw new OutageException("away", null);
        };

    assertThatThrownBy(() -> find(cache, 2, 5)).isInstanceOf(OutageException.class);
  }

  /** How many rows each key has. */
  private List<Integer> find(PartialCache cache, int second, long... keys) {
    clock.advance(Duration.ofSeconds(second).minusNanos(clock.nanoTime()));
    return cache
        .find(LongStream.of(keys).mapToObj(key -> new Object[] {key}).toList(), Long.MAX_VALUE)
        .stream()
        .map(List::size)
        .toList();
  }

  private static void awaitIf(boolean condition, CompletableFuture<Void> release) {
    if (condition) {
      release.join();
    }
  }

  private static <T> CompletableFuture<T> inThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
  }

  private PartialCache cache(String settings) {
    return new PartialCache(
        table, (PartialCacheOptions) CacheSettings.parse("partial", settings), metrics, clock);
  }
}
