/* Plays Connect Four with the method getMove(board) of a student's Player.java.
 *
 *     matchfarm check --game connect-four --harness harness Player.java
 */
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;

public class Harness {
    private static final int ROWS = 6, COLUMNS = 7, MINE = 1, THEIRS = -1;

    private final Player player = new Player();
    private int[][] board = new int[ROWS][COLUMNS];
    /** The moves that are not on the board yet. */
    private final List<String> unseen = new ArrayList<>();

    private void drop(int column, int disc) {
        int row = ROWS - 1;
        while (board[row][column] != 0) {
            row--;
        }
        board[row][column] = disc;
    }

    private String move(String last) throws Exception {
        if (!last.equals("start")) {
            unseen.add(last);
        }
        // The last of these moves is the opponent's, and the sides alternate before it.
        while (!unseen.isEmpty()) {
            int disc = unseen.size() % 2 == 1 ? THEIRS : MINE;
            drop(unseen.remove(0).charAt(0) - 'a', disc);
        }
        // The student gets a copy, and so may try moves on it.
        int column = player.getMove(Arrays.stream(board).map(int[]::clone).toArray(int[][]::new));
        if (column < 0 || column >= COLUMNS || board[0][column] != 0) {
            System.err.println("error: getMove returned " + column + ", which is no free column");
            System.exit(1);
        }
        drop(column, MINE);
        return "move " + (char) ('a' + column);
    }

    /** The answer to a line of the native protocol, or null if it takes none. */
    private String reply(String word, List<String> values) throws Exception {
        switch (word) {
            case "new" -> {
                board = new int[ROWS][COLUMNS];
                unseen.clear();
            }
            case "setup" -> unseen.addAll(values);
            case "quit" -> System.exit(0);
            default -> { }
        }
        return switch (word) {
            case "hello", "player" -> word + " ok";
            case "com" -> "com ok setup";
            case "game" -> values.contains("connect-four") ? "game ok" : "game must be connect-four";
            case "board" -> values.contains("" + COLUMNS) ? "board ok" : "board must be " + COLUMNS;
            case "name" -> "name player";
            case "move" -> move(values.get(0));
            default -> null;
        };
    }

    // An exception is left uncaught, so that its trace begins at the student's own line.
    public static void main(String[] arguments) throws Exception {
        // Whatever the student's code prints goes to standard error, and it finds no input.
        Scanner requests = new Scanner(System.in);
        PrintStream answers = System.out;
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);

        Harness harness = new Harness();
        while (requests.hasNextLine()) {
            List<String> words = List.of(requests.nextLine().trim().split("\\s+"));
            String reply = harness.reply(words.get(0), words.subList(1, words.size()));
            if (reply != null) {
                answers.println(reply);
                answers.flush();
            }
        }
    }
}
