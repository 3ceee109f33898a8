package io.tenon.connect.cli;

import io.tenon.connect.cli.text.CommandException;
import io.tenon.connect.cli.text.Terminal;
import io.tenon.connect.cli.text.TextFile;
import io.tenon.connect.cli.trial.CheckedScript;
import io.tenon.connect.cli.trial.SelectTrial;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.physical.PlanDescription;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tenon explain}. */
@Command(
    name = "explain",
    description = "Prints a script's plan: its shuffles, its stores, and what bounds each store.")
final class ExplainCommand implements Runnable {
  private final Terminal terminal;

  @Option(
      names = "--show",
      paramLabel = "STATEMENT",
      split = ",",
      description = "The statements to explain. Default: all.")
  private List<String> shown = new ArrayList<>();

  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description = "The registry of sources that list no columns.")
  private @Nullable String registry;

  @Mixin private ConnectorArguments connector = new ConnectorArguments();

  ExplainCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    CommandArguments arguments = new CommandArguments(terminal);
    TextFile sql = connector.script(arguments);
    PrintWriter out = terminal.out();
    if (SelectTrial.accepts(sql)) {
      SelectTrial.analyze(sql);
      out.println(
          "The Select transform computes each record by itself. It has no shuffle and no store.");
      return;
    }
    Map<String, String> options = connector.read(arguments);
    Optional.ofNullable(registry).ifPresent(given -> options.put(RegistryOptions.URL, given));
    CheckedScript checked = CheckedScript.of(sql, options, false, registry != null);
    PhysicalPlan plan = checked.plan();
    List<String> all = plan.logical().sinks().stream().map(PlanNode.SinkNode::statement).toList();
    List<String> names =
        shown.isEmpty() ? all : shown.stream().map(name -> find(name, all)).toList();
    for (String name : names) {
      out.println(name);
      List<String> lines =
          checked.bareQueries().contains(name)
              ? PlanDescription.ofBareQuery(name, plan)
              : PlanDescription.of(name, plan);
      lines.forEach(line -> out.println("  " + line));
      out.println();
    }
    int stores = plan.fragments().stream().mapToInt(fragment -> fragment.stores().size()).sum();
    out.println(
        "The script has "
            + count(plan.shuffles().size(), "shuffle")
            + " and "
            + count(stores, "store")
            + ".");
  }

  private static String find(String name, List<String> statements) {
    int index = Names.indexOf(name, statements, CommandException::usage);
    if (index < 0) {
      throw CommandException.usage(
          "there is no statement "
              + name
              + "; those with a query are "
              + String.join(", ", statements));
    }
    return statements.get(index);
  }

  private static String count(int number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }
}
