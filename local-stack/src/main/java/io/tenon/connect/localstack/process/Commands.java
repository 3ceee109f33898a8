package io.tenon.connect.localstack.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs short-lived programs, and builds the command line of a child JVM. */
public final class Commands {
  public static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private Commands() {}

  /** Returns the command's output. If the command fails, the exception carries the output. */
  public static String run(Path directory, List<String> command) {
    return Unchecked.call(
        () -> {
          Process process =
              new ProcessBuilder(command)
                  .directory(directory.toFile())
                  .redirectErrorStream(true)
                  .start();
          String output = new String(process.getInputStream().readAllBytes(), UTF_8);
          if (process.waitFor() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
          }
          return output;
        });
  }

  public static List<String> java(List<String> options, Path jars, String... mainAndArguments) {
    return java(Jdk.current(), options, jars, mainAndArguments);
  }

  public static List<String> java(
      Jdk jdk, List<String> options, Path jars, String... mainAndArguments) {
    List<String> command = new ArrayList<>();
    command.add(jdk.program("java"));
    command.addAll(options);
    command.add("-Djava.net.preferIPv4Stack=true");
    command.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    command.addAll(List.of("-cp", jars + File.separator + "*"));
    command.addAll(List.of(mainAndArguments));
    return command;
  }

  /** The jar or folder that a class was loaded from. */
  public static Path codeSourceOf(Class<?> type) {
    return Unchecked.call(
        () -> Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()));
  }

  /** The folder on PATH that holds a program. */
  public static Optional<Path> onPath(String program) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .map(Path::of)
        .filter(bin -> Files.isExecutable(bin.resolve(program)))
        .findFirst();
  }

  /**
   * Makes the command run as {@code nobody} if this JVM runs as root, for programs that refuse to
   * run as root. Unlike su, setpriv leaves no intermediate process, so signals reach the program.
   */
  public static List<String> unprivileged(List<String> command) {
    return ROOT
        ? Stream.concat(
                Stream.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"),
                command.stream())
            .toList()
        : command;
  }
}
