package io.tenon.connect.localstack.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server that runs as a child process. It keeps its ports and its data across restarts. */
public abstract class ServerProcess {
  private static final int LOG_TAIL_CHARS = 6_000;

  /** A worker's plugin scan can take over a minute while other servers keep the cores busy. */
  private static final Duration START_TIMEOUT = Duration.ofMinutes(4);

  private final Path folder;
  private volatile @Nullable Process process;

  protected ServerProcess(Path folder) {
    this.folder = Folders.create(folder);
  }

  protected abstract List<String> command();

  public abstract boolean isReady();

  /** Asks the process to shut down gracefully. */
  protected void requestStop(Process running) {
    running.destroy();
  }

  public final Path folder() {
    return folder;
  }

  /** Starts the server unless it is running, and returns once it answers. */
  public final void start() {
    if (isRunning()) {
      return;
    }
    ProcessBuilder builder =
        new ProcessBuilder(command())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()));
    Process started = Unchecked.call(builder::start);
    process = started;
    Await.until(
        folder.getFileName() + " to start", START_TIMEOUT, () -> !started.isAlive() || isReady());
    if (!started.isAlive()) {
      throw new IllegalStateException(folder.getFileName() + " did not start:\n" + logTail());
    }
  }

  /** Shuts the server down gracefully, and waits until it has exited. */
  public final void stop() {
    Process running = process;
    if (running != null && running.isAlive()) {
      requestStop(running);
      Await.until(folder.getFileName() + " to stop", () -> !running.isAlive());
    }
  }

  /** Sends SIGKILL to the server and its children. */
  public final void kill() {
    Process running = process;
    if (running != null) {
      List<ProcessHandle> family = new ArrayList<>(running.descendants().toList());
      family.add(0, running.toHandle());
      family.forEach(ProcessHandle::destroyForcibly);
      Await.until(
          folder.getFileName() + " to die",
          () -> !running.isAlive() && family.stream().noneMatch(ProcessHandle::isAlive));
    }
  }

  /** Suspends the process with SIGSTOP while {@code work} runs. Its connections stay open. */
  public final void whileFrozen(Runnable work) {
    signal("STOP");
    try {
      work.run();
    } finally {
      signal("CONT");
    }
  }

  public final boolean isRunning() {
    Process running = process;
    return running != null && running.isAlive();
  }

  public final long pid() {
    return requireNonNull(process, "never started").pid();
  }

  public final Path logFile() {
    return folder.resolve("server.log");
  }

  public final String log() {
    return Unchecked.call(() -> new String(Files.readAllBytes(logFile()), UTF_8));
  }

  private void signal(String name) {
    Commands.run(folder, List.of("sh", "-c", "kill -" + name + " " + pid()));
  }

  private String logTail() {
    String log = log();
    return log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS));
  }
}
