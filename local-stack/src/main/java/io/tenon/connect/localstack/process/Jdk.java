package io.tenon.connect.localstack.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed JDK. */
public record Jdk(Path home, int version) {
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

  public static Jdk current() {
    return new Jdk(Path.of(System.getProperty("java.home")), Runtime.version().feature());
  }

  /** Returns the newest JDK that is installed in the same parent folder as the current one. */
  public static Jdk newest() {
    return Unchecked.call(
        () -> {
          try (Stream<Path> homes = Files.list(current().home.getParent())) {
            return homes
                .flatMap(Jdk::in)
                .reduce(current(), (a, b) -> b.version > a.version ? b : a);
          }
        });
  }

  public String program(String name) {
    return home.resolve("bin").resolve(name).toString();
  }

  @Override
  public String toString() {
    return "Java " + version;
  }

  private static Stream<Jdk> in(Path home) {
    Path release = home.resolve("release");
    return Files.exists(release)
        ? VERSION
            .matcher(Unchecked.call(() -> Files.readString(release)))
            .results()
            .map(found -> new Jdk(home, Integer.parseInt(found.group(1))))
        : Stream.empty();
  }
}
