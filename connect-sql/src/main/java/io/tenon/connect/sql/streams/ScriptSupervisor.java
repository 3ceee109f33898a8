package io.tenon.connect.sql.streams;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.deployment.Application;
import io.tenon.connect.sql.deployment.ApplicationNames;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.deployment.Deployment;
import io.tenon.connect.sql.deployment.LocalState;
import io.tenon.connect.sql.execution.RunMarker;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.logical.LogicalPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that runs a script for one task. It deploys the script, starts its applications of
 * Kafka Streams, and watches both them and the cluster. After an outage it starts again, and any
 * other failure it keeps for the task to throw.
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

  private final int taskNumber;
  private final Map<String, StatementMetrics> metrics;
  private final BooleanSupplier isPaused;
  private final Clock clock;
  private final Retrier restarts;

  /** These two are replaced before each run, once the columns of the sources are known. */
  private volatile SqlOptions options;

  private volatile @Nullable LogicalPlan script;

  private volatile @Nullable Throwable failure;
  private volatile long checkedAt;
  private volatile @Nullable String outage;
  private volatile List<ApplicationRun> runs = List.of();

  /**
   * Task 0 stores its script's plan only at its start. After a freeze, that script may be an old
   * one.
   */
  private Deployer.Role role;

  @GuardedBy("this")
  private @Nullable Thread thread;

  @GuardedBy("this")
  private boolean isStopped;

  @GuardedBy("this")
  private boolean isInterruptible = true;

  public ScriptSupervisor(
      SqlOptions options,
      int taskNumber,
      Map<String, StatementMetrics> metrics,
      BooleanSupplier isPaused,
      Clock clock) {
    this.options = options;

    this.taskNumber = taskNumber;
    this.metrics = metrics;
    this.isPaused = isPaused;
    this.clock = clock;
    role = taskNumber == 0 ? Deployer.Role.REVISER : Deployer.Role.FOLLOWER;
    restarts = new Retrier(options.retry(), clock);
  }

  public synchronized void start() {
    thread = TaskThreads.start("tenon-sql-" + options.connector() + "-" + taskNumber, this::run);
    LocalScripts.addTask(this);
  }

  public SqlOptions options() {
    return options;
  }

  /** Returns the plan of a task that has had {@linkplain #currentRuns runs}. */
  public LogicalPlan script() {
    return requireNonNull(script);
  }

  public int taskNumber() {
    return taskNumber;
  }

  public Map<String, StatementMetrics> metrics() {
    return metrics;
  }

  /**
   * Returns the applications that it runs, or none if other tasks may have taken over meanwhile.
   */
  public List<ApplicationRun> currentRuns() {
    return isCheckValid() ? runs : List.of();
  }

  public boolean isPaused() {
    return isPaused.getAsBoolean();
  }

  /** Returns the outage that it is waiting out, or null. */
  public @Nullable String outage() {
    return outage;
  }

  /** Returns what has ended the script, or null while it runs. */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** If Streams takes longer to close than this waits, the thread still releases everything. */
  public void stop() throws InterruptedException {
    LocalScripts.removeTask(this);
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
          outage = e.getMessage();
          restarts.backOff(e);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("The script has been stopped", e);
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Returns once the script has been changed, and otherwise only by throwing. */
  private void runOnce(TopicAdmin admin, StateMemory memory) throws InterruptedException {
    Deployment deployment = deploy(admin);
    Deployer deployer = new Deployer(options, admin, clock);
    if (deployment.applications().isEmpty()) {
      new CountDownLatch(1).await();
    }
    CompletableFuture<Throwable> stopped = new CompletableFuture<>();
    List<ApplicationRun> opened = new ArrayList<>();
    try (LocalState folder = new LocalState(options, deployment, admin, clock)) {
      try {
        for (Application application : deployment.applications()) {
          Properties settings =
              StreamsSettings.of(
                  options,
                  application.names(),
                  deployment.revision(),
                  taskNumber,
                  folder.path(),
                  memory);
          ClusterSources sources = new ClusterSources(application, deployment, admin, clock);
          TaskEnvironment task = environment(application, deployment, sources, memory);
          StreamsInstance streams =
              uninterrupted(
                  () -> new StreamsInstance(task, application, settings, this::mustWait, stopped));
          opened.add(new ApplicationRun(application, task, sources, admin, streams));
          uninterrupted(streams::start);
        }
        runs = List.copyOf(opened);
        watch(deployer, deployment, folder, stopped);
      } catch (StreamsFailures.UnexplainedFailure e) {
        // A changed script or topic may be the cause, and a topic's own message says what to do.
        if (deployer.isCurrent(deployment)) {
          throw e;
        }
      } finally {
        runs = List.of();
        uninterrupted(() -> opened.forEach(run -> run.streams.close()));
      }
    }
    LOG.info(
        "The script {} has been changed, so this task waits to be restarted", options.connector());
  }

  private TaskEnvironment environment(
      Application application, Deployment deployment, ClusterSources sources, StateMemory memory) {
    ApplicationNames names = application.names();
    // A statement that is computed again is counted only where it is written.
    Map<String, StatementMetrics> counted = new HashMap<>(metrics);
    application
        .plan()
        .logical()
        .recomputed()
        .forEach(sink -> counted.put(sink.statement(), new StatementMetrics(new MetricGroup())));
    return new TaskEnvironment(
        options,
        application.plan(),
        application.shufflePartitions(),
        deployment.limits(),
        counted,
        sources,
        new RunMarker(names.connectorId(), deployment.stateId(), names.number()),
        memory.heap,
        clock);
  }

  private boolean mustWait() {
    return isPaused.getAsBoolean() || !isCheckValid();
  }

  private boolean isCheckValid() {
    return clock.nanoTime() - checkedAt <= CHECK_VALIDITY.toNanos();
  }

  private @Nullable Deployment tryToDeploy(TopicAdmin admin) {
    SqlOptions complete = new Deployer(options, admin, clock).inferColumns(role);
    if (complete == null) {
      return null;
    } else if (script == null || !complete.inferred().equals(options.inferred())) {
      script = complete.plan();
      options = complete;
    }
    return new Deployer(complete, admin, clock).deploy(script(), role);
  }

  private Deployment deploy(TopicAdmin admin) {
    Timer patience = new Timer(clock);
    patience.dueIn(Duration.ofSeconds(30));
    while (true) {
      checkedAt = clock.nanoTime();
      Deployment deployment = tryToDeploy(admin);
      if (deployment != null) {
        role = Deployer.Role.FOLLOWER;
        return deployment;
      } else if (patience.isDue()) {
        throw new OutageException(
            "task 0 has not set this script up, or a task of the former script has not stopped; see"
                + " the tasks' status, or restart them",
            null);
      }
      clock.sleep(DEPLOY_INTERVAL);
    }
  }

  /**
   * Returns once the script has been changed. Streams waits for an unreachable cluster without end,
   * so the checks are what times out.
   */
  private void watch(
      Deployer deployer, Deployment deployment, LocalState folder, Future<Throwable> stopped)
      throws InterruptedException {
    Retrier outages = new Retrier(options.retry(), clock);
    Timer healthy = new Timer(clock);
    healthy.dueIn(HEALTHY_RUN);
    while (true) {
      StreamsFailures.await(
          stopped, ClusterSources.refreshInterval(options), options.client().servers());
      folder.markUsed();
      try {
        long start = clock.nanoTime();
        if (!deployer.isCurrent(deployment)) {
          return;
        }
        checkedAt = start;
        runs.forEach(ApplicationRun::refresh);
        outage = null;
        outages.succeeded();
      } catch (OutageException e) {
        outage = e.getMessage();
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
