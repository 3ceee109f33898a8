package io.tenon.connect.cli;

import io.tenon.connect.cli.result.ExpectedRows;
import io.tenon.connect.cli.result.OutputFormat;
import io.tenon.connect.cli.result.ResultRows;
import io.tenon.connect.cli.sample.InputFormat;
import io.tenon.connect.cli.sample.TopicSampler;
import io.tenon.connect.cli.text.CommandException;
import io.tenon.connect.cli.text.Terminal;
import io.tenon.connect.cli.text.TextFile;
import io.tenon.connect.cli.trial.CheckedScript;
import io.tenon.connect.cli.trial.RecordReport;
import io.tenon.connect.cli.trial.ScriptTrial;
import io.tenon.connect.cli.trial.SelectTrial;
import io.tenon.connect.cli.trial.TrialInputs;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.sql.config.SqlOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tenon try}. */
@Command(
    name = "try",
    description = "Runs a script, or one SELECT, on sample records. It needs no broker.",
    footer = {
      "",
      "A sample is a row, a Debezium event, or a record such as",
      "  {\"key\": 1, \"value\": {\"total\": 9.50}, \"timestamp\": \"2026-01-01T12:00:00Z\"}",
      "A record whose value is null is a tombstone. Windows close when the samples end."
    })
final class TryCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(
      names = {"-i", "--input"},
      paramLabel = "[SOURCE=]FILE",
      description = "Samples of a stream or a table, as JSON lines or a JSON array.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--input-format",
      paramLabel = "auto|rows|records",
      description = "What the samples are, where a row could be taken for a record.")
  private InputFormat inputFormat = InputFormat.AUTO;

  @Option(
      names = "--backlog",
      description =
          "Reads the tables before the streams, as a new connector does. Otherwise samples arrive"
              + " in order of time.")
  private boolean isBacklog;

  @Option(
      names = {"-f", "--format"},
      paramLabel = "table|json",
      description = "Prints tables, or JSON lines.")
  private OutputFormat format = OutputFormat.TABLE;

  @Option(
      names = "--show",
      paramLabel = "RESULT",
      split = ",",
      description = "The results to print or compare. Default: the SELECTs, or else all.")
  private List<String> shown = new ArrayList<>();

  @Option(
      names = {"-e", "--expect"},
      paramLabel = "[RESULT=]FILE",
      description =
          "Compares the results with what --format json has printed, and fails if they differ.")
  private List<String> expectations = new ArrayList<>();

  @Mixin private ConnectorArguments connector = new ConnectorArguments();

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description =
          "Samples the real topics of the sources that have no --input, and writes nothing."
              + " Settings of the clients are options that start with kafka.")
  private @Nullable String servers;

  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description = "The registry of real topics, and of sources that list no columns.")
  private @Nullable String registry;

  @Option(
      names = "--limit",
      paramLabel = "RECORDS",
      description = "The most to read of each topic. Default: ${DEFAULT-VALUE}.")
  private int limit = 1000;

  @Option(names = "--newest", description = "Samples the end of each topic, and not its start.")
  private boolean takesNewest;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to read each topic. Default: ${DEFAULT-VALUE}.")
  private int timeout = 30;

  TryCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    CommandArguments arguments = new CommandArguments(terminal);
    TextFile sql = connector.script(arguments);
    List<TrialInputs.NamedFile> files = inputs.stream().map(arguments::namedFile).toList();
    List<TrialInputs.NamedFile> expected = expectations.stream().map(arguments::namedFile).toList();
    Map<String, String> options = connector.read(arguments);
    Optional.ofNullable(servers).ifPresent(given -> options.put(SqlOptions.SERVERS, given));
    Optional.ofNullable(registry).ifPresent(given -> options.put(RegistryOptions.URL, given));

    CheckedScript checked =
        SelectTrial.accepts(sql)
            ? null
            : CheckedScript.of(sql, options, servers != null, servers != null || registry != null);
    RecordReport report = new RecordReport(sql, terminal.err());
    List<ResultRows> results;
    try (TopicSampler sampler = sampler(options)) {
      TrialInputs samples =
          new TrialInputs(files, inputFormat, sampler, isBacklog || sampler != null);
      results =
          checked == null
              ? List.of(SelectTrial.run(sql, options, samples, report))
              : ScriptTrial.run(checked, samples, report, terminal.clock().instant());
    }
    report.finish();

    List<String> names = shown.isEmpty() && checked != null ? checked.bareQueries() : shown;
    List<ResultRows> chosen =
        names.isEmpty()
            ? results
            : names.stream().map(name -> ResultRows.named(name, results)).distinct().toList();
    boolean isAsExpected = true;
    if (expected.isEmpty()) {
      format.print(chosen, terminal.out());
    }
    for (TrialInputs.NamedFile file : expected) {
      String name = file.name();
      isAsExpected &=
          compare(file.file(), name == null ? chosen : List.of(ResultRows.named(name, results)));
    }
    if (report.badRecords() > 0 && !Handover.toleratesErrors(options)) {
      throw CommandException.failure(
          "a bad record would fail the connector; to allow those above, add --set"
              + " errors.tolerance=all");
    }
    return isAsExpected ? 0 : CommandException.FAILURE;
  }

  /**
   * Brokers in a file of options are not enough, so that a test never reads a cluster by chance.
   */
  private @Nullable TopicSampler sampler(Map<String, String> options) {
    if (limit < 1) {
      throw CommandException.usage("--limit must be at least 1");
    }
    TopicSampler.SampleBounds bounds =
        new TopicSampler.SampleBounds(limit, takesNewest, CommandArguments.timeout(timeout));
    return servers == null ? null : new TopicSampler(options, bounds, terminal.clock());
  }

  private boolean compare(TextFile file, List<ResultRows> results) {
    boolean isAsExpected = true;
    for (ExpectedRows rows : ExpectedRows.read(file, results)) {
      List<String> differences = rows.differences();
      differences.forEach(terminal.out()::println);
      if (differences.isEmpty()) {
        terminal
            .out()
            .println(rows.actual().name() + ": " + rows.actual().count() + ", as expected");
      }
      isAsExpected &= differences.isEmpty();
    }
    return isAsExpected;
  }
}
