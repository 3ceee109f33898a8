package io.tenon.connect.cli;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.cli.text.CommandException;
import io.tenon.connect.cli.text.Terminal;
import io.tenon.connect.cli.text.TextFile;
import io.tenon.connect.cli.worker.Submission;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.sql.config.SqlOptions;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tenon submit}. */
@Command(
    name = "submit",
    description =
        "Creates or changes a script's connector on a worker, and waits until its tasks run.")
final class SubmitCommand implements Runnable {
  private final Terminal terminal;

  @Option(
      names = {"-n", "--name"},
      paramLabel = "NAME",
      description =
          "The connector's name. Default: the option name, or the file's name without its"
              + " extension.")
  private @Nullable String name;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "The brokers, as the worker reaches them.")
  private @Nullable String servers;

  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description = "The schema registry, as the worker reaches it.")
  private @Nullable String registry;

  @Mixin private ConnectorArguments connector = new ConnectorArguments();
  @Mixin private WorkerArguments worker = new WorkerArguments();

  SubmitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    CommandArguments arguments = new CommandArguments(terminal);
    TextFile sql = connector.script(arguments);
    Map<String, String> options = connector.read(arguments);
    Optional.ofNullable(servers).ifPresent(given -> options.put(SqlOptions.SERVERS, given));
    Optional.ofNullable(registry).ifPresent(given -> options.put(RegistryOptions.URL, given));
    String connectorName =
        requireNonNullElse(name, options.getOrDefault("name", connector.fileName())).strip();
    if (connectorName.isEmpty()) {
      throw CommandException.usage("the connector needs a name; add --name");
    } else if (!options.containsKey(SqlOptions.SERVERS)) {
      throw CommandException.usage("the connector needs its brokers; add --bootstrap-servers");
    }
    new Submission(worker.client(terminal, arguments), connectorName, sql)
        .run(options, terminal.out());
  }
}
