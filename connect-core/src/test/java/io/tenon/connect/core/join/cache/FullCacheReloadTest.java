package io.tenon.connect.core.join.cache;

import static io.tenon.connect.core.join.cache.MemoryTable.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The reload thread runs only when a test ends its sleep, so each test chooses what it overlaps.
 */
@Timeout(30)
class FullCacheReloadTest {
  private static final String HOURLY = "~periodic-reload.interval=1 h";
  private static final int ROWS_PER_KEY = 2;

  private final ManualClock time = new ManualClock(Instant.parse("2024-01-10T12:00:00Z"));
  private final BlockingQueue<Duration> sleeps = new LinkedBlockingQueue<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private final MemoryTable table = new MemoryTable();
  private final LookupMetrics metrics = new LookupMetrics(time);
  private FullCache cache;
  private volatile Thread reloader;

  private final Clock clock =
      new Clock() {
        @Override
        public long nanoTime() {
          return time.nanoTime();
        }

        @Override
        public long millis() {
          return time.millis();
        }

        @Override
        public void sleep(Duration duration) {
          reloader = Thread.currentThread();
          sleeps.add(duration);
          try {
            wakeUps.acquire();
          } catch (InterruptedException e) {
            throw new ConnectException(e);
          }
        }
      };

  @BeforeEach
  void insertRow() {
    table.insert(1, "old");
  }

  @AfterEach
  void closeCache() {
    cache.close();
  }

  @Test
  void tableIsReloadedOnceAtItsTimeOfDay() throws InterruptedException {
    open("~reload-strategy=timed;~timed-reload.iso-time=14:00");
    assertThat(find(1)).containsExactly("old");
    assertThat(nextSleep()).hasHours(1);
    table.update(1, "new");

    assertThat(wakeAfter(Duration.ofMinutes(59))).hasMinutes(1);
    assertThat(find(1)).containsExactly("old");

    assertThat(wakeAfter(Duration.ofMinutes(1))).hasDays(1);
    assertThat(find(1)).containsExactly("new");
  }

  @Test
  void lookupsUseTheOlderSnapshotUntilTheReloadEnds() throws InterruptedException {
    openAndLoad();
    table.update(1, "new");
    List<String> seen = new ArrayList<>();
    table.duringScan = () -> seen.addAll(find(1));

    wakeAfter(Duration.ofHours(1));

    assertThat(seen).containsExactly("old");
    assertThat(find(1)).containsExactly("new");
  }

  @Test
  void failedReloadKeepsTheOlderSnapshotAndIsRetriedSoon() throws InterruptedException {
    openAndLoad();
    table.update(1, "new");
    table.unavailable = true;

    assertThat(wakeAfter(Duration.ofHours(1))).hasSeconds(30);
    assertThat(find(1)).containsExactly("old");

    table.unavailable = false;
    assertThat(wakeAfter(Duration.ofSeconds(30))).hasHours(1);
    assertThat(find(1)).containsExactly("new");
  }

  @Test
  void failedFirstLoadIsAnOutageAndIsTriedAgain() {
    open(HOURLY);
    table.unavailable = true;
    assertThatThrownBy(() -> find(1)).isInstanceOf(OutageException.class);

    table.unavailable = false;

    assertThat(find(1)).containsExactly("old");
  }

  @Test
  void taskThatTimesOutBehindAnotherTasksFirstLoadMeetsAnOutage() {
    open(HOURLY);
    List<Throwable> failures = new ArrayList<>();
    table.duringScan =
        () ->
            CompletableFuture.runAsync(
                    () -> failures.add(catchThrowable(() -> find(1))),
                    work -> new Thread(work).start())
                .join();

    assertThat(find(1)).containsExactly("old");

    assertThat(failures).singleElement().isInstanceOf(OutageException.class);
  }

  @Test
  void onlyMissesAreLookedUpAndOnlyIfTheSnapshotIsTooOld() throws InterruptedException {
    openAndLoad();
    table.update(1, "new");
    table.insert(2, "late");
    time.advance(Duration.ofMillis(100));

    assertThat(values(cache, 101, 1, 2)).containsExactly("old", "");
    assertThat(values(cache, 100, 1, 2)).containsExactly("old", "late");
    assertThat(table.queries).containsExactly(List.of(2L));
  }

  @Test
  void keyKeepsItsFirstRowsAsFarAsTheJoinNeedsThem() {
    table.insert(1, "second");
    table.insert(1, "third");
    open(HOURLY);

    assertThat(find(1)).containsExactly("old,second");
    assertThat(metrics.cachedRows.getAsLong()).isEqualTo(ROWS_PER_KEY);
  }

  @Test
  void closeEndsTheReloadThread() throws InterruptedException {
    openAndLoad();

    cache.close();

    assertThat(reloader.isAlive()).isFalse();
  }

  private void open(String settings) {
    FullCacheOptions options = (FullCacheOptions) CacheSettings.parse("full", settings);
    cache = new FullCache(table, options, ROWS_PER_KEY, Duration.ZERO, metrics, clock);
  }

  private void openAndLoad() throws InterruptedException {
    open(HOURLY);
    cache.signature();
    assertThat(nextSleep()).hasHours(1);
  }

  private List<String> find(long key) {
    return values(cache, Long.MAX_VALUE, key);
  }

  /** Wakes the reload thread after this time, and returns once the thread sleeps again. */
  private Duration wakeAfter(Duration elapsed) throws InterruptedException {
    time.advance(elapsed);
    wakeUps.release();
    return nextSleep();
  }

  private Duration nextSleep() throws InterruptedException {
    return sleeps.take().withNanos(0);
  }
}
