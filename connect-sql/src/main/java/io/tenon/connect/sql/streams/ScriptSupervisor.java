package io.tenon.connect.sql.streams;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.deployment.Deployment;
import io.tenon.connect.sql.deployment.LocalState;
import io.tenon.connect.sql.execution.RunMarker;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that runs a script for one task. It deploys the script, starts Kafka Streams, and
 * watches both it and the cluster. After an outage it starts again, and any other failure it keeps
 * for the task to throw.
 */
public final class ScriptSupervisor {
  private static final Logger LOG = LoggerFactory.getLogger(ScriptSupervisor.class);
  private static final Duration DEPLOY_INTERVAL = Duration.ofMillis(200);

  /** Shorter than the five seconds that a worker gives a task to stop. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(4);

  /**
   * Streams takes a minute or two to give up, so only a longer run shows that an outage is over.
   */
  private static final Duration HEALTHY_RUN = Duration.ofMinutes(5);

  /**
   * Streams is paused once the last check is this old. A worker that was frozen may have missed a
   * reset, and must not go on from its old state. A reset waits for the longer session timeout.
   */
  private static final Duration CHECK_VALIDITY = Duration.ofSeconds(8);

  private final SqlOptions options;
  private final PhysicalPlan plan;
  private final int taskNumber;
  private final Map<String, StatementMetrics> metrics;
  private final BooleanSupplier isPaused;
  private final Clock clock;
  private final Retrier restarts;
  private volatile @Nullable Throwable failure;
  private volatile long checkedAt;

  @GuardedBy("this")
  private @Nullable Thread thread;

  @GuardedBy("this")
  private boolean isStopped;

  @GuardedBy("this")
  private boolean isInterruptible = true;

  public ScriptSupervisor(
      SqlOptions options,
      PhysicalPlan plan,
      int taskNumber,
      Map<String, StatementMetrics> metrics,
      BooleanSupplier isPaused,
      Clock clock) {
    this.options = options;
    this.plan = plan;
    this.taskNumber = taskNumber;
    this.metrics = metrics;
    this.isPaused = isPaused;
    this.clock = clock;
    restarts = new Retrier(options.retry(), clock);
  }

  public synchronized void start() {
    thread = TaskThreads.start("tenon-sql-" + options.connector() + "-" + taskNumber, this::run);
  }

  /** Returns what has ended the script, or null while it runs. */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** If Streams takes longer to close than this waits, the thread still releases everything. */
  public void stop() throws InterruptedException {
    Thread running;
    synchronized (this) {
      isStopped = true;
      running = requireNonNull(thread);
      if (isInterruptible) {
        running.interrupt();
      }
    }
    running.join(STOP_TIMEOUT.toMillis());
  }

  private void run() {
    try (SharedResources.Lease<StateMemory> memory = StateMemory.lease(options.memoryBytes())) {
      while (true) {
        try (TopicAdmin admin = new TopicAdmin(options.client())) {
          runOnce(admin, memory.get());
        } catch (OutageException e) {
          restarts.backOff(e);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("The script has been stopped", e);
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Returns only by throwing. */
  private void runOnce(TopicAdmin admin, StateMemory memory) throws InterruptedException {
    Deployer deployer = new Deployer(options, admin, clock);
    checkedAt = clock.nanoTime();
    Deployment deployment = deploy(deployer);
    if (plan.fragments().isEmpty()) {
      new CountDownLatch(1).await();
    }
    ClusterSources sources = new ClusterSources(plan, deployment, deployer, admin, clock);
    TaskEnvironment task =
        new TaskEnvironment(
            options,
            plan,
            deployment.shufflePartitions(),
            deployment.limits(),
            metrics,
            sources,
            new RunMarker(deployment.names().id(), deployment.stateId()),
            memory.heap,
            clock);
    ProgressMonitor progress = new ProgressMonitor(task, deployment.names(), admin, deployer);
    try (LocalState folder = new LocalState(options, deployment, admin, clock)) {
      Properties settings =
          StreamsSettings.of(options, deployment.names(), taskNumber, folder.path(), memory);
      StreamsInstance streams =
          uninterrupted(() -> new StreamsInstance(task, deployment, settings, this::mustWait));
      try {
        uninterrupted(streams::start);
        watch(
            streams,
            folder,
            () -> {
              long start = clock.nanoTime();
              deployer.requireUnchanged(deployment);
              checkedAt = start;
              sources.refresh();
              progress.update(streams);
            });
      } catch (StreamsFailures.UnexplainedFailure e) {
        // A changed topic may be the cause, and its own message says what to do.
        deployer.requireUnchanged(deployment);
        throw e;
      } finally {
        uninterrupted(streams::close);
      }
    }
  }

  private boolean mustWait() {
    return isPaused.getAsBoolean() || clock.nanoTime() - checkedAt > CHECK_VALIDITY.toNanos();
  }

  private Deployment deploy(Deployer deployer) {
    Timer patience = new Timer(clock);
    patience.dueIn(Duration.ofSeconds(30));
    while (true) {
      Deployment deployment = deployer.deploy(plan, taskNumber == 0);
      if (deployment != null) {
        return deployment;
      } else if (patience.isDue()) {
        throw new OutageException("task 0 has not set the script up; see its status", null);
      }
      clock.sleep(DEPLOY_INTERVAL);
    }
  }

  /** Streams waits for an unreachable cluster without end, so the checks are what times out. */
  private void watch(StreamsInstance streams, LocalState folder, Runnable checks)
      throws InterruptedException {
    Retrier outages = new Retrier(options.retry(), clock);
    Timer healthy = new Timer(clock);
    healthy.dueIn(HEALTHY_RUN);
    while (true) {
      streams.watch(ClusterSources.refreshInterval(options));
      folder.markUsed();
      try {
        checks.run();
        outages.succeeded();
      } catch (OutageException e) {
        outages.backOff(e);
      }
      if (healthy.isDue()) {
        restarts.succeeded();
      }
    }
  }

  private void uninterrupted(Runnable work) {
    uninterrupted(
        () -> {
          work.run();
          return true;
        });
  }

  /**
   * An interrupt would leave Streams half opened or half closed, so a stop takes effect afterwards.
   */
  private <T> T uninterrupted(Supplier<T> work) {
    synchronized (this) {
      isInterruptible = false;
    }
    Thread.interrupted();
    try {
      return work.get();
    } finally {
      synchronized (this) {
        isInterruptible = true;
        if (isStopped) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }
}
