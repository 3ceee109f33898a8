package io.tenon.connect.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.source.NumberedTasksConnector;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.config.UnsupportedSqlOptions;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.format.FormatCheck;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.streams.LocalScripts;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.jspecify.annotations.Nullable;

/** Runs a ksqlDB script, and keeps its streams and tables current, exactly once. */
public final class SqlConnector extends NumberedTasksConnector {
  /** A reset waits this long for the members of a dead worker to leave the group. */
  private static final Retrier.Policy RESET_RETRIES = new Retrier.Policy(45_000, 100, 1_000, 0);

  public SqlConnector() {}

  /** A script is described by its connector's worker when none of its tasks runs. */
  @Override
  public void start(Map<String, String> submitted) {
    super.start(submitted);
    LocalScripts.addConnector(this, SqlOptions.of(submitted));
  }

  @Override
  public void stop() {
    LocalScripts.removeConnector(this);
  }

  @Override
  public ConfigDef config() {
    return SqlOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation =
        Validation.ofConnector(config(), submitted, UnsupportedSqlOptions.rules());
    validation.then(() -> check(SqlOptions.of(submitted)));
    return validation.result();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return SqlTask.class;
  }

  /** The script has transactions of its own, whatever the worker's settings are. */
  @Override
  public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> config) {
    return ExactlyOnceSupport.SUPPORTED;
  }

  /** A reset comes with no offsets, since the script's are in its consumer group. */
  @Override
  public boolean alterOffsets(
      Map<String, String> config, Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    if (!offsets.isEmpty()) {
      throw new ConnectException(
          "a script's offsets go together with its state, so they can only be reset, with DELETE;"
              + " START_FROM says where a source starts");
    }
    SqlOptions parsed = SqlOptions.of(config);
    try (TopicAdmin admin = new TopicAdmin(parsed.client())) {
      new Retrier(RESET_RETRIES, Clock.SYSTEM)
          .run(new Deployer(parsed, admin, Clock.SYSTEM)::reset);
    }
    return true;
  }

  private static void check(SqlOptions submitted) {
    SqlOptions options = submitted.schemaRequests().isEmpty() ? submitted : withColumns(submitted);
    PhysicalPlan plan = new PhysicalPlan(options.plan());
    FormatCheck.run(plan, options);
    TopicAdmin.check(
        options.client(),
        admin -> new Deployer(options, admin, Clock.SYSTEM).check(plan.logical()));
  }

  /** Infers the columns that task 0 would, and stores nothing. */
  private static SqlOptions withColumns(SqlOptions options) {
    try (TopicAdmin admin = new TopicAdmin(options.client())) {
      return requireNonNull(
          new Deployer(options, admin, Clock.SYSTEM).inferColumns(Deployer.Role.REVISER));
    } catch (OutageException | MisconfigurationException e) {
      throw e.getCause() instanceof OptionException ofRegistry
          ? ofRegistry
          : new OptionException(SqlOptions.SERVERS, String.valueOf(e.getMessage()));
    }
  }
}
