/* Plays as near to the middle as it can. */
public class Player {
    public int getMove(int[][] board) {
        for (int column : new int[] {3, 2, 4, 1, 5, 0}) {
            if (board[0][column] == 0) {
                System.out.println("I choose " + column);
                return column;
            }
        }
        return 6;
    }
}
